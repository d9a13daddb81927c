use super::file::{Reader, Writer};
use super::*;
use crate::{StoreError, migrations::CURRENT_FORMAT};
use toolgate_vault::{Keyring, MasterKey};

fn written(master: &MasterKey, keyring: &Keyring, format: i64) -> Vec<Vec<u8>> {
    let mut file = Writer::new(keyring.clone(), format, &keyring.wrapped(master));
    let pieces = [file.beginning(), file.part(b"one"), file.part(b"two"), file.end()];
    pieces.map(io::Result::unwrap).into()
}

fn read(bytes: &[u8], masters: &[MasterKey]) -> std::result::Result<Vec<u8>, BackupError> {
    let whole = || -> Result<Vec<u8>> {
        let (mut file, mut plain) = (Reader::begin(bytes, masters)?, Vec::new());
        while let Some(part) = file.part()? {
            plain.extend(part);
        }
        Ok(plain)
    };
    whole().map_err(|error| match error {
        StoreError::Backup(error) => error,
        other => panic!("{other}"),
    })
}

#[test]
fn a_file_that_is_cut_altered_rearranged_or_newer_is_refused_with_its_cause() {
    use BackupError::*;
    let masters = [(); 2].map(|()| MasterKey::new(&MasterKey::generate()).unwrap());
    let keyring = Keyring::generate(&masters[0]);
    let [pieces, another] = [(); 2].map(|()| written(&masters[0], &keyring, CURRENT_FORMAT));
    let whole = pieces.concat();
    assert_eq!(read(&whole, &masters).unwrap(), b"onetwo");
    assert!(matches!(read(&whole, &masters[1..]), Err(NeedsKey(id)) if id == masters[0].id()));

    for at in 0..whole.len() {
        let mut altered = whole.clone();
        altered[at] ^= 1 << (at % 8);
        let causes = (read(&whole[..at], &masters), read(&altered, &masters));
        match at < "Toolgate backup\n".len() {
            true => assert!(matches!(causes, (Err(Foreign), Err(Foreign))), "{at}"),
            false => assert!(matches!(causes, (Err(Cut), Err(Damaged))), "{at}"),
        }
    }
    for order in [&[0, 2, 1, 3][..], &[0, 1, 3], &[0, 1, 1, 2, 3], &[0, 1, 2, 3, 3]] {
        let bytes: Vec<u8> = order.iter().flat_map(|at| pieces[*at].clone()).collect();
        assert!(matches!(read(&bytes, &masters), Err(Damaged)), "{order:?}");
    }
    let spliced = [&pieces[..2], &another[2..]].concat().concat();
    assert!(matches!(read(&spliced, &masters), Err(Damaged)));
    let newer = written(&masters[0], &keyring, CURRENT_FORMAT + 1).concat();
    assert!(matches!(read(&newer, &masters), Err(Newer)));
}
