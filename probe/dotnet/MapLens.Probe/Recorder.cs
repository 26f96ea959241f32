using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics.X86;

using static MapLens.Hooks;
using static MapLens.Native;

namespace MapLens;

/// <summary>
/// The cheapest way to record what maps cost in one loop. It may cross an <c>await</c>. Its loop uses
/// it again once it is disposed, so do not keep it.
/// </summary>
/// <remarks>
/// Each thread needs its own. One that two threads use at once miscounts that loop's cost, and does
/// no other harm. A loop allocates only if more are open than it has threads, plus one.
/// </remarks>
public sealed unsafe class Recorder : IDisposable
{
    // These mirror the library's ring.rs and cost.rs, and are part of its ABI.
    private const ulong RingCapacity = 1 << 15;
    private const int MapShift = 36;
    private const ulong PackedTicks = (1 << 30) / 100;

    private const ulong PrefetchAhead = 128;

    private readonly nint _probe;
    private State _state;
    private int _isOpen;
    private bool _isRound;

    internal Recorder(nint probe) => _probe = probe;

    /// <summary>Records the time since the last lap, or since the beginning, as one tick of a map.</summary>
    public void Lap(MapHandle map)
    {
        if (_isOpen == 0) return;
        fixed (State* state = &_state) maplens_recorder_lap(state, map);
    }

    /// <summary>Records the time since the last lap as work that was done for a map outside its tick.</summary>
    public void LapWork(MapHandle map, Phase phase = default)
    {
        if (_isOpen == 0) return;
        fixed (State* state = &_state) maplens_recorder_lap_work(state, map, phase);
    }

    /// <summary>
    /// Names the part of the running lap since the last such call. The lap goes on, and
    /// <see cref="Lap"/> records all of it as one tick.
    /// </summary>
    public void LapPhase(MapHandle map, Phase phase)
    {
        if (_isOpen == 0) return;
        fixed (State* state = &_state) maplens_recorder_lap_phase(state, map, phase);
    }

    /// <summary>Starts a new lap, and gives the length of the last without recording it.</summary>
    public TimeSpan Skip()
    {
        if (_isOpen == 0) return default;
        fixed (State* state = &_state) return new((long)(maplens_recorder_skip(state) / 100));
    }

    /// <summary>One tick of a map took this long.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Tick(MapHandle map, TimeSpan took)
    {
        // The usual tick is written here, since the call alone would cost more than the writing.
        var id = map.Id ^ _state.ProbeTag;
        var position = _state.Position;
        var tail = _state.Tail;
        var slots = _state.Slots;
        if (position < _state.Limit && id >> (64 - MapShift) == 0 && (ulong)took.Ticks < PackedTicks
            && tail != null && slots != null)
        {
            if (Sse.IsSupported) Sse.Prefetch0(slots + (position + PrefetchAhead) % RingCapacity);
            slots[position % RingCapacity] = id << MapShift | (ulong)took.Ticks * 100;
            _state.Position = position + 1;
            Volatile.Write(ref *tail, position + 1);
        }
        else
        {
            TickInLibrary(map, took);
        }
    }

    /// <summary>Work was done for a map outside its tick.</summary>
    public void Work(MapHandle map, Phase phase, TimeSpan took)
    {
        if (_isOpen == 0) return;
        fixed (State* state = &_state) maplens_recorder_work(state, map, phase, Nanoseconds(took));
    }

    /// <summary>Names a part of a map's tick. It adds nothing to the cost: the tick does.</summary>
    public void Phase(MapHandle map, Phase phase, TimeSpan took)
    {
        if (_isOpen == 0) return;
        fixed (State* state = &_state) maplens_recorder_phase(state, map, phase, Nanoseconds(took));
    }

    /// <summary>
    /// Says what the loop is doing until the result is disposed, so that a stall can name it. It reads no
    /// clock, and activities may nest.
    /// </summary>
    public ActivityScope Enter(ActivityName activity, MapHandle map = default, Phase phase = default)
    {
        if (_isOpen == 0) return default;
        fixed (State* state = &_state) return new(this, maplens_recorder_enter(state, activity, map, phase));
    }

    internal void LeaveActivity(uint depth)
    {
        if (_isOpen == 0) return;
        fixed (State* state = &_state) maplens_recorder_leave(state, depth);
    }

    internal void FinishActivity(uint depth, TimeSpan took)
    {
        if (_isOpen == 0) return;
        fixed (State* state = &_state) maplens_recorder_finish(state, depth, Nanoseconds(took));
    }

    /// <summary>Ends the recording and, if it was a round, records that.</summary>
    public void Dispose()
    {
        if (_isOpen == 0) return;
        if (_isRound) Probe.ReportPauses(_probe);
        fixed (State* state = &_state) maplens_recorder_end(state);
        Volatile.Write(ref _isOpen, 0);
    }

    internal bool TryBegin(nint loop, bool isRound)
    {
        if (Interlocked.CompareExchange(ref _isOpen, 1, 0) != 0) return false;
        _isRound = isRound;
        if (isRound) Probe.ReportPauses(_probe);
        fixed (State* state = &_state) (isRound ? maplens_round_begin : maplens_recorder_begin)(loop, state);
        return true;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void TickInLibrary(MapHandle map, TimeSpan took)
    {
        if (_isOpen == 0) return;
        fixed (State* state = &_state) maplens_recorder_tick(state, map, Nanoseconds(took));
    }

    /// <summary>A maplens_recorder, of which only the first fields are used here.</summary>
    [StructLayout(LayoutKind.Sequential, Size = 96)]
    internal struct State
    {
        public ulong* Tail, Slots;
        public ulong Position, Limit, Lane, ProbeTag;
    }
}
