//! An XML manifest as a flat list of paths and texts.

use roxmltree::Node;

const MAX_PATH_BYTES: usize = 400;

/// Each element and attribute as its path below the root and its text, in document order:
/// `parent/version`, `a/@b`.
pub struct Document(Vec<(String, String)>);

impl Document {
    pub fn parse(text: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let text = mcp_passport_model::xml::mended(text)?;
        let mut document = Self(Vec::new());
        if !text.is_empty() {
            document.add(roxmltree::Document::parse(&text)?.root_element(), "")?;
        }
        Ok(document)
    }

    fn add(&mut self, element: Node, path: &str) -> Result<(), &'static str> {
        if path.len() > MAX_PATH_BYTES {
            return Err("it is nested too deeply");
        }
        let texts = element.children().filter(Node::is_text).filter_map(|node| node.text());
        self.0.push((path.to_owned(), texts.collect()));
        for attribute in element.attributes() {
            self.0.push((format!("{path}/@{}", attribute.name()), attribute.value().to_owned()));
        }
        for child in element.children().filter(Node::is_element) {
            self.add(child, &format!("{path}/{}", child.tag_name().name()))?;
        }
        Ok(())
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
                Element(path, &self.0[at + 1..][..inside.count()])
            },
        )
    }
}

pub struct Element<'a>(pub &'a str, &'a [(String, String)]);

impl Element<'_> {
    pub fn get(&self, child: &str) -> Option<String> {
        find(self.1, &format!("{}/{child}", self.0))
    }
}

fn find(nodes: &[(String, String)], path: &str) -> Option<String> {
    nodes
        .iter()
        .find(|node| node.0 == path && !node.1.trim().is_empty())
        .map(|node| node.1.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_file_need_not_be_strict_xml() {
        let text = "\n<?xml version='1.0'?><!DOCTYPE p [<!ENTITY e 'x'>]><!-- a -- b -->\
            <p xsi:at='a>b:c'><m:name>Bj&oslash;rn &amp;<![CDATA[ <&e;>]]></m:name><a b='1'/></p>.";
        let document = Document::parse(text).unwrap();
        assert_eq!(document.get("/name").unwrap(), "Bjrn & <&e;>");
        assert_eq!(document.get("/a/@b").unwrap(), "1");
    }

    #[test]
    fn deep_nesting_is_refused() {
        let error = Document::parse(&"<a>".repeat(100_000)).err().unwrap();
        assert_eq!(error.to_string(), "it is nested too deeply");
    }
}
