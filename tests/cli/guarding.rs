//! Files under links, signals and other programs, and work under limits on memory.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{Ran, Sandbox, interrupt, signal};

#[test]
fn a_second_build_through_any_link_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.ok("build 0.6 --total 30 -o t");
    let child = sandbox.start("build 0.6 --total 115 --engine bits -o t", || sandbox.length("t") > 1 << 20);
    assert_eq!(sandbox.shell("ln t hard && ln -s t soft").status, 0);
    for name in ["hard", "soft"] {
        sandbox.fails(&format!("build 0.6 --total 40 -o {name}"), 1, "another rownim is writing");
    }
    assert_eq!(interrupt(child).status, 130);
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    let sandbox = Sandbox::new();
    sandbox.ok("build --total 9 -o from");
    for writer in [
        "build --total 9 --force -o",
        "build --total 9 --folded --force -o",
        "convert from --to flat --force -o",
        "solve kayles --force -o",
        "export from --format csv -o",
        "patterns from --time 0 --html",
    ] {
        sandbox.write("private", "old");
        fs::set_permissions(sandbox.path("private"), fs::Permissions::from_mode(0o600)).unwrap();
        sandbox.ok(&format!("{writer} private"));
        assert!(sandbox.read("private") != b"old", "{writer}");
        assert_eq!(sandbox.path("private").metadata().unwrap().permissions().mode() & 0o777, 0o600, "{writer}");
    }
}

#[test]
fn a_signal_leaves_no_temporary_file() {
    let sandbox = Sandbox::new();
    sandbox.ok("build kayles --total 85 --folded -o t");
    for name in ["HUP", "TERM", "INT", "USR1"] {
        let child = sandbox.start("export t --total 70 -o out.csv", || sandbox.has("out.csv.rownim-tmp"));
        assert_eq!((signal(child, name).status, sandbox.files()), (130, vec!["t".into()]), "{name}");
    }
}

#[test]
fn a_table_that_changes_under_a_probe_is_an_error() {
    for kind in ["", "--folded"] {
        for change in ["cp normal t", "truncate -s 5000 t", ": > t"] {
            let sandbox = Sandbox::new();
            sandbox.ok(&format!("build --total 50 {kind} -o t"));
            sandbox.ok(&format!("build --total 50 {kind} --normal -o normal"));
            let mut child = sandbox.start("probe t", || true);
            let mut input = child.stdin.take().unwrap();
            let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
            writeln!(input, "1^49").unwrap();
            assert!(answers.next().unwrap().unwrap().contains("loss"));

            assert_eq!(sandbox.shell(change).status, 0);
            writeln!(input, "1^49").unwrap();
            drop(input);
            assert!(answers.next().is_none(), "{kind} {change}");
            let ran = Ran::from(child.wait_with_output().unwrap());
            assert!(ran.status == 1 && ran.err.contains("the file changed"), "{kind} {change}: {}", ran.err);
        }
    }
}

#[test]
fn large_json_of_another_kind_is_refused_in_little_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("other.json", format!("{{\"rows\": [{}0]}}", "0,".repeat(30_000_000)));
    let ran = sandbox.shell("ulimit -v 400000; exec $0 info other.json");
    assert!(ran.status == 1 && ran.err.contains("JSON of some other kind"), "{}", ran.err);
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_address_space_is_planned_for_and_never_aborts() {
    let sandbox = Sandbox::new();
    let limited = |line: &str| sandbox.shell(&format!("ulimit -v 250000; exec $0 {line}"));
    for dry_run in ["--dry-run", ""] {
        let ran = limited(&format!("build --total 115 --threads 2 {dry_run}"));
        assert!(ran.status == 1 && ran.err.contains("ulimit -v"), "{}", ran.err);
    }
    assert_eq!(limited("build 0.07 --total 60 --threads 2 -o t").status, 0);
    for line in ["patterns t --threads 2", "tree row-nim 1 3 5 7 --max-nodes 20000000"] {
        let ran = limited(line);
        assert!(ran.status == 0 || (matches!(ran.status, 1 | 2) && ran.err.contains("error: ")), "{line}: {}", ran.err);
    }
}

#[test]
fn a_slurm_job_keeps_to_the_memory_that_it_asked_for() {
    let ran = Sandbox::new().shell("SLURM_MEM_PER_NODE=300 $0 build --total 110 --threads 2 --dry-run --json");
    let plan: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert!(plan["memory_bytes"].as_u64().unwrap() <= 300 << 20, "{plan}");
}
