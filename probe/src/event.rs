//! What hooks put on the queue, as plain words.

use crate::clock::Stamp;
use crate::player_id::Player;
use maplens_spool::{LoadOutcome, MapId};

/// ```text
/// │ kind, small argument │ stamp │ map │ first argument │ second argument │
/// ```
pub(crate) type Words = [u64; 5];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HookEvent {
    Enter(Player),
    Leave(Player),
    Idle(Player, bool),
    Ignore(Player, bool),
    /// One of the players of the `Reconcile` that follows.
    Member(Player),
    Reconcile,
    LoadStarted,
    LoadFinished {
        took_us: u64,
        outcome: LoadOutcome,
    },
    MobsEvicted,
    MobsRespawned {
        took_us: u64,
    },
    Unloaded,
    BossKilled {
        spawn: u64,
        respawn_at_ms: i64,
    },
    BossSpawned {
        spawn: u64,
    },
    Decided {
        kind: u8,
        policy_version: u64,
    },
}

impl HookEvent {
    #[inline]
    pub fn pack(self, stamp: Stamp, map: MapId) -> Words {
        let about = |kind, player, flag: bool| match player {
            Player::Unsigned(id) => (kind, 0, id, flag.into()),
            Player::Signed(id) => (kind, 1, id.cast_unsigned(), flag.into()),
            Player::Hashed(id) => (kind, 2, id, flag.into()),
        };
        let (kind, small, first, second): (u64, u16, u64, u64) = match self {
            Self::Enter(player) => about(1, player, false),
            Self::Leave(player) => about(2, player, false),
            Self::Idle(player, idle) => about(3, player, idle),
            Self::Ignore(player, ignored) => about(4, player, ignored),
            Self::Member(player) => about(5, player, false),
            Self::Reconcile => (6, 0, 0, 0),
            Self::LoadStarted => (7, 0, 0, 0),
            Self::LoadFinished { took_us, outcome } => (8, outcome as u16, took_us, 0),
            Self::MobsEvicted => (9, 0, 0, 0),
            Self::MobsRespawned { took_us } => (10, 0, took_us, 0),
            Self::Unloaded => (11, 0, 0, 0),
            Self::BossKilled { spawn, respawn_at_ms: at } => (12, 0, spawn, at.cast_unsigned()),
            Self::BossSpawned { spawn } => (13, 0, spawn, 0),
            Self::Decided { kind, policy_version } => (14, kind.into(), policy_version, 0),
        };
        [kind << 16 | u64::from(small), stamp, map, first, second]
    }

    /// `None` for the zeros that fill an unused claim.
    pub fn unpack([head, stamp, map, first, second]: Words) -> Option<(Self, Stamp, MapId)> {
        const OUTCOMES: [LoadOutcome; 3] =
            [LoadOutcome::Ready, LoadOutcome::Failed, LoadOutcome::Interrupted];
        let small = head as u16;
        let player = match small {
            0 => Player::Unsigned(first),
            1 => Player::Signed(first.cast_signed()),
            _ => Player::Hashed(first),
        };
        let event = match head >> 16 {
            1 => Self::Enter(player),
            2 => Self::Leave(player),
            3 => Self::Idle(player, second != 0),
            4 => Self::Ignore(player, second != 0),
            5 => Self::Member(player),
            6 => Self::Reconcile,
            7 => Self::LoadStarted,
            8 => Self::LoadFinished { took_us: first, outcome: *OUTCOMES.get(usize::from(small))? },
            9 => Self::MobsEvicted,
            10 => Self::MobsRespawned { took_us: first },
            11 => Self::Unloaded,
            12 => Self::BossKilled { spawn: first, respawn_at_ms: second.cast_signed() },
            13 => Self::BossSpawned { spawn: first },
            14 => Self::Decided { kind: small as u8, policy_version: first },
            _ => return None,
        };
        Some((event, stamp, map))
    }
}
