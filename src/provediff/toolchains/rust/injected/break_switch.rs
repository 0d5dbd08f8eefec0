// A break is on if its file exists, and writes there to show that it was asked.
// It stays off in the compiler and in build scripts, since what a macro or a script makes outlasts the run.
{
    #[allow(unused_extern_crates)]
    extern crate std as standard;
    standard::thread_local!(static IS_ON: bool = {
        let program = standard::env::args_os().next().unwrap_or_default();
        let name = standard::path::Path::new(&program).file_stem().and_then(|stem| stem.to_str()).unwrap_or("");
        let is_building = name == "rustc" || name == "rustdoc" || name.starts_with("build-script-");
        let switch = standard::fs::OpenOptions::new().write(true).open("PROVEDIFF_PATH/PROVEDIFF_NUMBER");
        !is_building && switch.and_then(|mut file| standard::io::Write::write_all(&mut file, b"asked")).is_ok()
    });
    IS_ON.try_with(|is_on| *is_on).unwrap_or(false)
}
