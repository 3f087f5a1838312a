//! A running `z3`.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

/// Z3's default strategy spends longer getting ready than most of these queries need.
const STRATEGY: &str = "(then simplify propagate-values solve-eqs simplify max-bv-sharing bit-blast aig sat)";

pub(super) enum Answer {
    Unsatisfiable,
    Satisfiable,
    Unknown,
}

pub(super) struct Solver {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Solver {
    pub fn start() -> io::Result<Self> {
        let spawned = Command::new("z3").args(["-in", "-smt2"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| io::Error::other(format!("cannot run z3 ({error}): install z3")))?;
        let (input, output) = (child.stdin.take().expect("piped"), child.stdout.take().expect("piped"));
        let mut solver = Self { child, input, output: BufReader::new(output) };
        solver.input.write_all(b"(set-logic QF_BV)(push)\n")?;
        Ok(solver)
    }

    fn reply(&mut self, request: &str) -> io::Result<String> {
        writeln!(self.input, "{request}\n(echo \"end\")")?;
        let mut reply = String::new();
        while !reply.ends_with("end\n") {
            if self.output.read_line(&mut reply)? == 0 {
                return Err(io::Error::other("z3 stopped"));
            }
        }
        Ok(reply.trim_end_matches("end\n").trim().into())
    }

    /// Checks `script` alone. `effort` is in Z3's own units of work, so the answer does not depend on the machine.
    pub fn check(&mut self, script: &str, effort: u64) -> io::Result<Answer> {
        let limited = format!("(set-option :rlimit {effort})(check-sat-using {STRATEGY})(set-option :rlimit 0)");
        match self.reply(&format!("(pop)(push)\n{script}{limited}"))?.as_str() {
            "unsat" => Ok(Answer::Unsatisfiable),
            "sat" => Ok(Answer::Satisfiable),
            reply if reply == "unknown" || reply.contains("resource limit") || reply.contains("canceled") => {
                Ok(Answer::Unknown)
            }
            reply => Err(io::Error::other(format!("z3 said: {reply}"))),
        }
    }

    /// The value of a `term` without variables.
    pub fn simplify(&mut self, term: &str) -> io::Result<String> {
        self.reply(&format!("(simplify {term})"))
    }

    /// The value of `term` after a satisfiable check.
    pub fn value(&mut self, term: &str) -> io::Result<String> {
        self.reply(&format!("(eval {term} :completion true)"))
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
