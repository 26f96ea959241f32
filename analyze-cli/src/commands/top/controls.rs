//! What each key does.

use std::ops::ControlFlow;

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::listing::LiveListing;

#[derive(Debug, Default)]
pub(super) struct Controls {
    pub(super) listing: LiveListing,
    /// Letters go to the filter.
    pub(super) is_typing: bool,
    /// The first row shown. Drawing holds it within the list.
    pub(super) scroll: usize,
    /// How many rows fit, as of the last drawing.
    pub(super) page: usize,
}

impl Controls {
    /// Breaks if the key quits.
    pub(super) fn press(&mut self, key: KeyEvent) -> ControlFlow<()> {
        let listing = &mut self.listing;
        // Any change to the list shows its head.
        let scroll = std::mem::take(&mut self.scroll);
        match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                return ControlFlow::Break(());
            }
            KeyCode::Char(letter) if self.is_typing => listing.filter.push(letter),
            KeyCode::Backspace if self.is_typing => drop(listing.filter.pop()),
            KeyCode::Enter => self.is_typing = false,
            KeyCode::Esc => {
                self.is_typing = false;
                listing.filter.clear();
            }
            KeyCode::Char('/') => self.is_typing = true,
            KeyCode::Char('q') => return ControlFlow::Break(()),
            KeyCode::Char('r') => listing.is_reversed ^= true,
            KeyCode::Left | KeyCode::Char('<') => listing.sort = listing.sort.beside(-1),
            KeyCode::Right | KeyCode::Char('>' | 's') => listing.sort = listing.sort.beside(1),
            KeyCode::Up | KeyCode::Char('k') => self.scroll = scroll.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => self.scroll = scroll.saturating_add(1),
            KeyCode::PageUp => self.scroll = scroll.saturating_sub(self.page),
            KeyCode::PageDown => self.scroll = scroll.saturating_add(self.page),
            KeyCode::Home => {}
            KeyCode::End => self.scroll = usize::MAX,
            _ => self.scroll = scroll,
        }
        ControlFlow::Continue(())
    }
}
