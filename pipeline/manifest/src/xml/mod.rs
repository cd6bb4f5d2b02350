//! An XML manifest as a flat list of paths and texts.

mod mend;

use roxmltree::Node;

/// What lies deeper is left out, so that the paths take bounded memory.
const MAX_PATH_BYTES: usize = 400;

/// Reads the root element, if the text has one.
pub(crate) fn with_root(
    text: &str,
    read: impl FnOnce(Node),
) -> Result<(), Box<dyn std::error::Error>> {
    let text = mend::mended(text)?;
    if !text.is_empty() {
        read(roxmltree::Document::parse(&text)?.root_element());
    }
    Ok(())
}

pub(crate) fn text_of<'a>(node: Node<'a, '_>) -> &'a str {
    node.text().unwrap_or_default().trim()
}

/// Each element and attribute as its path below the root and its text, in document order:
/// `parent/version`, `a/@b`.
pub struct Document(Vec<(String, String)>);

impl Document {
    pub fn parse(text: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let mut document = Self(Vec::new());
        with_root(text, |root| document.add(root, ""))?;
        Ok(document)
    }

    fn add(&mut self, element: Node, path: &str) {
        if path.len() > MAX_PATH_BYTES {
            return;
        }
        let texts = element.children().filter(Node::is_text).filter_map(|node| node.text());
        self.0.push((path.to_owned(), texts.collect()));
        for attribute in element.attributes() {
            self.0.push((format!("{path}/@{}", attribute.name()), attribute.value().to_owned()));
        }
        for child in element.children().filter(Node::is_element) {
            self.add(child, &format!("{path}/{}", child.tag_name().name()));
        }
    }

    pub fn get(&self, path: &str) -> Option<String> {
        find(&self.0, path)
    }

    /// The nodes of each element whose path ends as given.
    pub fn elements<'a>(&'a self, ending: &'a str) -> impl Iterator<Item = Element<'a>> {
        self.0.iter().enumerate().filter(move |(_, node)| node.0.ends_with(ending)).map(
            |(at, (path, _))| {
                let inside = self.0[at + 1..]
                    .iter()
                    .take_while(|node| node.0.len() > path.len() && node.0.starts_with(path));
                Element { path, inside: &self.0[at + 1..][..inside.count()] }
            },
        )
    }
}

pub struct Element<'a> {
    pub path: &'a str,
    inside: &'a [(String, String)],
}

impl<'a> Element<'a> {
    pub fn get(&self, child: &str) -> Option<String> {
        find(self.inside, &format!("{}/{child}", self.path))
    }

    /// The name and the text of each element in it.
    pub fn children(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let nodes =
            self.inside.iter().map(move |(path, text)| (&path[self.path.len() + 1..], text.trim()));
        nodes.filter(|(name, _)| !name.contains(['/', '@']))
    }
}

fn find(nodes: &[(String, String)], path: &str) -> Option<String> {
    nodes
        .iter()
        .find(|node| node.0 == path && !node.1.trim().is_empty())
        .map(|node| node.1.trim().to_owned())
}
