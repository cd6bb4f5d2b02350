//! Standard input and output. Input is a client's requests, one to a line.

/// Also stands for a buffered reader of it, and for its lines.
pub struct Stdin;
pub struct Stdout;
pub struct BufReader;
pub type BufWriter = BufReader;
pub type LineWriter = BufReader;

pub fn stdin() -> Stdin {
    Stdin
}
pub fn stdout() -> Stdout {
    Stdout
}

impl BufReader {
    fn new(inner: _) -> _ {
        inner
    }
    fn with_capacity(_: usize, inner: _) -> _ {
        inner
    }
}

impl Stdin {
    fn lock(&self) -> Self {
        Self
    }
    fn lines(&self) -> Self {
        Self
    }
    /// Only good for a look at how the next message starts.
    fn fill_buf(&self) -> _ {
        Ok(vec![b'{'])
    }
    fn take(&self) -> Self {
        Self
    }
    fn next(&self) -> _ {
        host::next_request().map(Ok)
    }
    fn next_line(&self) -> _ {
        Ok(host::next_request())
    }
    fn into_iter(&self) -> _ {
        (0..6).filter_map(|_| self.next())
    }
    fn map_while(&self, change: _) -> _ {
        self.into_iter().map_while(change)
    }
    fn flatten(&self) -> _ {
        self.into_iter().flatten()
    }
    fn read_until(&self, _: u8, buffer: &mut _) -> _ {
        *buffer = "";
        self.read_line(buffer)
    }
    fn read_line(&self, buffer: &mut String) -> _ {
        let Some(line) = host::next_request() else { return Ok(0) };
        *buffer = format!("{buffer}{line}\n");
        Ok(line.len() + 1)
    }
}

impl Stdout {
    fn lock(&self) -> Self {
        Self
    }
    fn write_str(&self) -> _ {
        Ok(())
    }
    fn write_all(&self) -> _ {
        Ok(())
    }
    fn write_u8(&self) -> _ {
        Ok(())
    }
    fn flush(&self) -> _ {
        Ok(())
    }
}
