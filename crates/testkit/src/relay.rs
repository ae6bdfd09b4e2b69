//! A TCP relay on loopback that a test can cut, as a network would be.

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, Shutdown, TcpListener, TcpStream},
    sync::Arc,
    thread,
};

use parking_lot::Mutex;

pub struct Relay {
    url: String,
    wires: Arc<Mutex<Wires>>,
}

#[derive(Default)]
struct Wires {
    is_cut: bool,
    is_gone: bool,
    /// The line breaks when the server is about to say this, which then never arrives.
    trap: Option<Vec<u8>>,
    open: Vec<TcpStream>,
}

impl Wires {
    fn cut(&mut self) {
        self.is_cut = true;
        self.open.drain(..).for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
    }
}

impl Relay {
    /// To the server at the http:// address `url`.
    pub fn to(url: &str) -> Self {
        let target = url.trim_start_matches("http://").to_owned();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("listen on loopback");
        let url = format!("http://{}", listener.local_addr().expect("read the port"));
        let wires = Arc::<Mutex<Wires>>::default();
        let shared = wires.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| !shared.lock().is_gone) {
                let mut wires = shared.lock();
                let Some(Ok(server)) = (!wires.is_cut).then(|| TcpStream::connect(&target)) else {
                    continue;
                };
                let copy = |stream: &TcpStream| stream.try_clone().expect("a free descriptor");
                for (from, to, is_server) in [(&client, &server, false), (&server, &client, true)] {
                    let (from, to, wires) = (copy(from), copy(to), shared.clone());
                    thread::spawn(move || carry(from, to, is_server.then_some(&*wires)));
                }
                wires.open.extend([client, server]);
            }
        });
        Self { url, wires }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Ends every connection, and refuses new ones until [`Self::mend`].
    pub fn cut(&self) {
        self.wires.lock().cut();
    }

    /// Cuts when the server sends `text`, so that an answer is lost after its request was served.
    pub fn cut_before(&self, text: &str) {
        self.wires.lock().trap = Some(text.into());
    }

    pub fn is_cut(&self) -> bool {
        self.wires.lock().is_cut
    }

    pub fn mend(&self) {
        self.wires.lock().is_cut = false;
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.cut();
        self.wires.lock().is_gone = true;
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(self.url.trim_start_matches("http://"));
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, watched: Option<&Mutex<Wires>>) {
    let _ = to.set_nodelay(true);
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let bytes = &buffer[..count];
        if let Some(mut wires) = watched.map(Mutex::lock)
            && wires.trap.take_if(|trap| bytes.windows(trap.len()).any(|it| it == trap)).is_some()
        {
            return wires.cut();
        }
        if to.write_all(bytes).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Both);
}
