//! Runs a test's body on several ranks.

use std::ffi::OsString;
use std::process::{Command, Output};

use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::Communicator;

/// Set for the copies of this program that are ranks.
const IS_RANK: &str = "STRIDEWISE_TEST_RANK";
/// What a rank prints when it is through, so that one that ran no test cannot pass.
const FINISHED: &str = "<rank finished>";

pub fn is_rank() -> bool {
    std::env::var_os(IS_RANK).is_some()
}

/// Runs the current test on `ranks` ranks. `others` are further arguments for `mpirun`.
pub fn mpirun(ranks: usize, others: &[OsString]) -> Output {
    mpirun_with(ranks, others, &[])
}

fn mpirun_with(ranks: usize, others: &[OsString], variables: &[(&str, &str)]) -> Output {
    let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
    Command::new("mpirun")
        .args(["-n", &ranks.to_string()])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", &test, "--nocapture", "--include-ignored"])
        .args(others)
        .envs(variables.iter().copied())
        .env(IS_RANK, "1")
        .env("MPIEXEC_TIMEOUT", "120")
        .output()
        .expect("`mpirun` should be on the PATH")
}

pub fn assert_finished(ranks: usize, output: &Output) {
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|s| String::from_utf8_lossy(s));
    let passed = output.status.success() && stdout.matches(FINISHED).count() == ranks;
    assert!(passed, "on {ranks} ranks, {}\n{stdout}\n{stderr}", output.status);
    // MPICH lists the datatypes that were never freed.
    assert!(!stderr.contains("leaked"), "{stderr}");
}

/// Runs `body` in each rank of one job for each of `sizes`.
pub fn in_jobs(sizes: &[usize], body: impl FnOnce()) {
    if !is_rank() {
        return sizes.iter().for_each(|&ranks| assert_finished(ranks, &mpirun(ranks, &[])));
    }
    // Unwinding would finalize, and so wait for ranks that are waiting for this one.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort();
    }));
    body();
    println!("{FINISHED}");
}

/// As [`in_jobs`], with MPI initialized.
pub fn on_ranks(sizes: &[usize], body: impl FnOnce(&SimpleCommunicator)) {
    in_jobs(sizes, || body(&mpi::initialize().unwrap().world()));
}

/// As [`on_ranks`], with the ranks joined as if each had its own host: by TCP on loopback.
pub fn on_ranks_over_tcp(sizes: &[usize], body: impl FnOnce(&SimpleCommunicator)) {
    const APART: [(&str, &str); 8] = [
        ("STRIDEWISE_SHARED_MEMORY", "0"),
        ("OMPI_MCA_btl", "self,tcp"),
        ("OMPI_MCA_btl_tcp_if_include", "lo"),
        ("MPIR_CVAR_NOLOCAL", "1"),
        ("UCX_TLS", "self,tcp"),
        ("UCX_NET_DEVICES", "lo"),
        ("FI_PROVIDER", "tcp"),
        ("FI_TCP_IFACE", "lo"),
    ];
    if is_rank() {
        return on_ranks(sizes, body);
    }
    sizes.iter().for_each(|&ranks| assert_finished(ranks, &mpirun_with(ranks, &[], &APART)));
}

/// Runs `body` on two ranks, and checks that the job aborts with `message`.
pub fn aborts_with(message: &str, body: impl FnOnce(&SimpleCommunicator)) {
    if is_rank() {
        return body(&mpi::initialize().unwrap().world());
    }
    let output = mpirun(2, &[]);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && stderr.contains(message), "{}\n{stderr}", output.status);
}

/// The next rank round a ring, and the one before.
pub fn ring(world: &SimpleCommunicator) -> (Process<'_>, Process<'_>) {
    let at = |step| world.process_at_rank((world.rank() + step) % world.size());
    (at(1), at(world.size() - 1))
}
