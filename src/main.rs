fn main() -> std::process::ExitCode {
    v8scope::run()
}
