// Goes before a statement, on its line. The test harness names each test's thread after it.
{
    #[allow(unused_extern_crates)]
    extern crate std as standard;
    standard::thread_local!(static SEEN: standard::cell::Cell<bool> = standard::cell::Cell::new(false));
    if SEEN.try_with(|seen| !seen.replace(true)).unwrap_or(false) {
        let line = standard::format!("PROVEDIFF_NUMBER\t{}\n", standard::thread::current().name().unwrap_or(""));
        let log = standard::fs::OpenOptions::new().append(true).create(true).open("PROVEDIFF_PATH");
        let _ = log.and_then(|mut file| standard::io::Write::write_all(&mut file, line.as_bytes()));
    }
};
