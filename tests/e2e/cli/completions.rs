use crate::world::{World, run};
use tokio::process::Command;

#[tokio::test]
async fn every_shell_gets_a_script_and_bash_completes_with_its_own() {
    let world = World::options().prepare().await;
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        let script = world.cli(&["completions", shell]).await.ok();
        assert!(script.contains("allow-loopback") && !script.contains("demo-notes"), "{shell}");
    }

    let script = world.cli(&["completions", "bash"]).await.ok();
    let typed = "COMP_WORDS=(toolgate agent set-t); COMP_CWORD=2; _toolgate toolgate set-t agent";
    let offered = run(Command::new("bash"), &format!("{script}\n{typed}; echo $COMPREPLY")).await;
    assert_eq!(offered.ok(), "set-tool\n");
    assert!(!world.data_dir().exists());
}
