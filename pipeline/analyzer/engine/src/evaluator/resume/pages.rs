//! A list whose copies share all that neither has changed.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

/// A larger page costs more to change, and a smaller one makes the list longer to copy.
const PAGE: usize = 32;

#[derive(Clone, Default)]
pub struct Pages<T> {
    pages: Vec<Rc<[T; PAGE]>>,
    len: usize,
}

impl<T: Clone + Default> Pages<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        let at = self.len;
        if at.is_multiple_of(PAGE) {
            self.add_page();
        }
        self[at] = item;
        self.len += 1;
    }

    #[inline(never)]
    fn add_page(&mut self) {
        self.pages.push(Rc::new(std::array::from_fn(|_| T::default())));
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| page.iter()).take(self.len)
    }
}

impl<T> Index<usize> for Pages<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: usize) -> &T {
        &self.pages[at / PAGE][at % PAGE]
    }
}

impl<T: Clone> IndexMut<usize> for Pages<T> {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut T {
        &mut Rc::make_mut(&mut self.pages[at / PAGE])[at % PAGE]
    }
}
