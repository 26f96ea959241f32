//! Which maps to keep loaded: replays of the timeline, and the time-outs chosen from them.
