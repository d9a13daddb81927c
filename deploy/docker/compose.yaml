# One gateway on PostgreSQL. Its secrets go in `.env` beside this file: see docs/install.md.
name: toolgate

services:
  gateway:
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    # Any other TOOLGATE_* setting can go there too.
    env_file: .env
    environment:
      TOOLGATE_DATABASE_URL: postgres://toolgate@database/toolgate
      PGPASSWORD: &password ${PGPASSWORD:?put it in deploy/docker/.env, as docs/install.md shows}
      TOOLGATE_MASTER_KEY: ${TOOLGATE_MASTER_KEY:?put it in deploy/docker/.env, as docs/install.md shows}
      TOOLGATE_OPERATOR_TOKEN: ${TOOLGATE_OPERATOR_TOKEN:?put it in deploy/docker/.env, as docs/install.md shows}
      TOOLGATE_PUBLIC_BASE_URL: ${TOOLGATE_PUBLIC_BASE_URL:-http://localhost:8000}
    ports:
      # Plain HTTP, so for this machine only. Docker's published ports bypass the host's firewall.
      - 127.0.0.1:8000:8000
    volumes:
      # The homes and caches of stdio servers.
      - gateway:/var/lib/toolgate
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 60s
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: toolgate
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that runs during the first setup has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=toolgate]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

volumes:
  database:
  gateway:
