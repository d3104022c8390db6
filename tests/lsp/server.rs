//! Runs rust-analyzer on a crate of one file, and talks to it.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

/// Far more than building the macro takes, even on a busy machine.
const LOADING: Duration = Duration::from_secs(600);
/// The same for an answer. The first has to wait for the standard library to be read.
const ANSWERING: Duration = Duration::from_secs(300);

pub struct Server {
    /// It ends when its input does, with this process.
    process: Child,
    messages: Receiver<Message>,
    requests: i32,
    /// The names that semantic tokens have for their types.
    pub token_types: Value,
}

impl Server {
    /// Gives a server that has loaded the crate whose source is this file.
    pub fn start(source: &Path) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lsp");
        write_manifest(&folder, source);
        let program = env::var_os("RUST_ANALYZER").unwrap_or("rust-analyzer".into());
        let mut process = Command::new(program)
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(folder.join("server.log")).unwrap())
            .spawn()
            .expect("rust-analyzer is on the PATH, or in RUST_ANALYZER");
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output)
                && sender.send(message).is_ok()
            {}
        });
        let mut server = Self { process, messages, requests: 0, token_types: Value::Null };
        server.initialize(&folder);
        server
    }

    fn initialize(&mut self, folder: &Path) {
        let params = json!({
            "rootUri": uri(folder),
            "capabilities": {
                "textDocument": { "hover": { "contentFormat": ["markdown"] }, "diagnostic": {} },
                "workspace": { "workspaceEdit": { "documentChanges": true } },
                "experimental": { "serverStatusNotification": true },
            },
            "initializationOptions": {
                "checkOnSave": false,
                "cachePriming": { "enable": false },
                // With the workspace's target folder, the macro may already be built.
                "cargo": { "targetDir": folder.ancestors().nth(2) },
            },
        });
        let mut answer = self.request("initialize", params).unwrap();
        let tokens = &mut answer["capabilities"]["semanticTokensProvider"];
        self.token_types = tokens["legend"]["tokenTypes"].take();
        self.notify("initialized", json!({}));
        let deadline = Instant::now() + LOADING;
        loop {
            if let Message::Notification(Notification { method, params }) = self.receive(deadline)
                && method == "experimental/serverStatus"
                && params["quiescent"] == true
            {
                assert_ne!(params["health"], "error", "{}", params["message"]);
                return;
            }
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    /// Asks again for as long as the server says that something changed meanwhile.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let deadline = Instant::now() + ANSWERING;
        let outdated = [ErrorCode::ContentModified as i32, ErrorCode::ServerCancelled as i32];
        loop {
            self.requests += 1;
            self.send(Request::new(self.requests.into(), method.into(), &params).into());
            let result = loop {
                if let Message::Response(response) = self.receive(deadline)
                    && response.id == self.requests.into()
                {
                    break response.response_result;
                }
            };
            match result {
                Err(error) if outdated.contains(&error.code) => {}
                result => return result.map_err(|error| error.message),
            }
        }
    }

    fn send(&mut self, message: Message) {
        message.write(self.process.stdin.as_mut().unwrap()).expect("rust-analyzer is running");
    }

    fn receive(&mut self, deadline: Instant) -> Message {
        let time = deadline.checked_duration_since(Instant::now()).expect("no answer in time");
        let Ok(message) = self.messages.recv_timeout(time) else {
            // The other tests then fail at once.
            self.process.kill().unwrap();
            panic!("rust-analyzer has ended or is silent; see target/tmp/lsp/server.log");
        };
        if let Message::Request(request) = &message {
            self.send(Response::new_ok(request.id.clone(), ()).into());
        }
        message
    }
}

pub fn uri(path: &Path) -> String {
    format!("file://{}", path.display())
}

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn write_manifest(folder: &Path, source: &Path) {
    let runtime = root().join("reo-rt");
    let manifest = format!(
        "[workspace]\n\
         [package]\nname = \"everything\"\nedition = \"2024\"\n\
         [lib]\npath = {source:?}\n\
         [dependencies]\nreo-rt = {{ path = {runtime:?} }}\n\
         [profile.dev]\ndebug = \"line-tables-only\"\n\
         [profile.dev.package.\"*\"]\ndebug = false\n"
    );
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
}
