//! The player that an imported row tells of.

use maplens_spool::PlayerKey;

use crate::{Action, Row};

pub(super) fn player_of(row: &Row) -> Option<u64> {
    match *row.action.parts().0 {
        Action::Listed(player)
        | Action::Enter(player)
        | Action::Leave(player)
        | Action::Idle(player, _)
        | Action::Ignore(player, _)
        | Action::Reconcile(Some(player))
        | Action::Stay { player, .. } => Some(player),
        _ => None,
    }
}

/// Hashes a row's player again, and its instance too: a house may be named after its owner.
pub(super) fn rehash(row: &mut Row, key: &PlayerKey) {
    row.instance = row.instance.map(|instance| key.rehash(instance));
    let action = match &mut row.action {
        Action::Qualified(parts) => &mut parts.0,
        plain => plain,
    };
    if let Action::Listed(player)
    | Action::Enter(player)
    | Action::Leave(player)
    | Action::Idle(player, _)
    | Action::Ignore(player, _)
    | Action::Reconcile(Some(player))
    | Action::Stay { player, .. } = action
    {
        *player = key.rehash(*player);
    }
}
