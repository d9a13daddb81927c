"""A certificate for 127.0.0.1, which both proxies serve and the load trusts."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .processes import output_of

REQUEST = (
    "openssl req -x509 -days 1 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=bench "
    "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
)


@contextmanager
def with_its_key() -> Iterator[Path]:
    """One PEM file that holds both."""
    with tempfile.TemporaryDirectory(prefix="toolgate-bench-") as directory:
        path = Path(directory, "both.pem")
        path.write_text(output_of([*REQUEST.split(), "-keyout", "/dev/stdout"]))
        yield path
