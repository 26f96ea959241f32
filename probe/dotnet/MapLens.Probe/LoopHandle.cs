using static MapLens.Hooks;
using static MapLens.Native;

namespace MapLens;

/// <summary>A registered loop: a sequence of rounds with its own budget. Call it from any thread.</summary>
public sealed unsafe class LoopHandle
{
    // Zero for a loop that records nothing. The library never frees it.
    private readonly nint _loop;
    private readonly nint _probe;
    private readonly Recorder[] _recorders;

    internal LoopHandle(nint probe, nint loop, int threads)
    {
        _probe = probe;
        _loop = loop;
        // One for each worker, and one for the round that they work in.
        _recorders = [.. Enumerable.Range(0, Math.Clamp(threads, 1, 256) + 1).Select(_ => new Recorder(probe))];
    }

    /// <summary>A loop that records nothing.</summary>
    public static LoopHandle Disabled { get; } = new(0, 0, 1);

    /// <summary>Begins a round, which ends and is recorded when the result is disposed.</summary>
    public Recorder BeginRound() => Begin(isRound: true);

    /// <summary>
    /// A recorder that counts no round: for each worker of a loop with several threads, for work
    /// between rounds, and for a host that times its own rounds. Dispose it when done.
    /// </summary>
    public Recorder BeginRecording() => Begin(isRound: false);

    /// <summary>
    /// A round ends now, and took this long, not counting its sleep. A sampled round stands for
    /// <paramref name="weight"/> like it.
    /// </summary>
    public void Round(TimeSpan took, int weight = 1)
    {
        if (_loop == 0) return;
        Probe.ReportPauses(_probe);
        maplens_loop_round(_loop, Nanoseconds(took), (uint)Unsigned(weight));
    }

    /// <summary>
    /// The loop stops on purpose, until its next round. Otherwise a loop with a budget that begins no
    /// round for ten seconds is hung.
    /// </summary>
    public void Pause()
    {
        if (_loop != 0) maplens_loop_pause(_loop);
    }

    /// <summary>One tick of a map in this loop, which stands for <paramref name="weight"/> like it.</summary>
    public void Tick(MapHandle map, TimeSpan took, int weight = 1)
    {
        if (_loop != 0) maplens_loop_tick(_loop, map, Nanoseconds(took), (uint)Unsigned(weight));
    }

    /// <summary>Work that this loop did for a map outside its tick, such as a path search.</summary>
    public void Work(MapHandle map, Phase phase, TimeSpan took)
    {
        if (_loop != 0) maplens_loop_work(_loop, map, phase, Nanoseconds(took));
    }

    private Recorder Begin(bool isRound)
    {
        if (_loop == 0) return _recorders[0];
        foreach (var recorder in _recorders)
        {
            if (recorder.TryBegin(_loop, isRound)) return recorder;
        }
        var extra = new Recorder(_probe);
        extra.TryBegin(_loop, isRound);
        return extra;
    }
}
