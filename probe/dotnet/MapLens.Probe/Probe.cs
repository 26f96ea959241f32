using System.Collections.Concurrent;
using System.Diagnostics.Metrics;
using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;
using System.Text.Unicode;

using static MapLens.Hooks;
using static MapLens.Native;

namespace MapLens;

/// <summary>
/// Records how this process's maps are used and what they cost. Start one, and call it from any
/// thread. Only <see cref="Start"/> throws; calls after <see cref="Dispose"/> are harmless.
/// </summary>
public sealed unsafe class Probe : IDisposable
{
    /// <summary>The name of the <see cref="Meter"/> that publishes health, players, loads and costs.</summary>
    public const string MeterName = "MapLens.Probe";

    // Zero for a probe that records nothing. The library never frees it, so it needs no SafeHandle.
    private readonly nint _probe;
    private readonly Meter? _meter;
    private readonly PosixSignalRegistration? _sigterm;
    private readonly ConcurrentDictionary<nint, LoopHandle> _loops = new();

    private Probe(nint probe, string server)
    {
        _probe = probe;
        if (probe == 0) return;
        _meter = ProbeMeter.Create(this, server);
        AppDomain.CurrentDomain.ProcessExit += OnProcessExit;
        // SIGTERM raises no ProcessExit. The host may cancel the signal and go on, so this only flushes.
        _sigterm = PosixSignalRegistration.Create(PosixSignal.SIGTERM, _ => Flush());
    }

    /// <summary>A probe that records nothing, for when maplens is switched off.</summary>
    public static Probe Disabled { get; } = new(0, "");

    /// <summary>False for <see cref="Disabled"/>, and where the native library could not be used.</summary>
    public bool IsEnabled => _probe != 0;

    internal nint Handle => _probe;

    /// <summary>The probe's own figures, as of the last flush.</summary>
    public ProbeHealth Health
    {
        get
        {
            if (_probe == 0) return default;
            maplens_get_health(_probe, out var health, (nuint)sizeof(maplens_health));
            return new()
            {
                LiveMaps = (long)health.live_maps,
                FramesWritten = (long)health.frames_written,
                BytesWritten = (long)health.bytes_written,
                DroppedEvents = (long)health.dropped_events,
                DroppedFrames = (long)health.dropped_frames,
                RefusedMaps = (long)health.refused_maps,
                DroppedTime = TimeSpan.FromMilliseconds((long)health.dropped_clock_ms),
                DroppedActivities = (long)health.dropped_activities,
                WriteError = health.write_error[0] == 0 ? null : Utf8StringMarshaller.ConvertToManaged(health.write_error),
            };
        }
    }

    /// <summary>
    /// Starts recording. If the native library is missing, this warns once and gives a probe that
    /// does nothing. Trouble with the disk shows in <see cref="Health"/>. The first call in a process
    /// may spend up to 200 ms calibrating the processor's clock.
    /// </summary>
    /// <exception cref="ArgumentException">A setting is out of its range.</exception>
    public static Probe Start(ProbeOptions options)
    {
        ArgumentNullException.ThrowIfNull(options);
        return new(Launcher.Start(options), options.Server);
    }

    /// <summary>
    /// Registers a normal map. While it is live, the same name gives the same map. Register every
    /// map that the server could host, loaded or not, and keep the handles.
    /// </summary>
    public MapHandle Register(string name, bool hasBoss = false) =>
        _probe == 0 ? default : maplens_register(_probe, name, hasBoss ? MAPLENS_MAP_BOSS : 0);

    /// <summary>Registers one more copy of a template. Release it when it closes.</summary>
    public MapHandle RegisterInstance(string template, bool hasBoss = false) =>
        _probe == 0 ? default : maplens_register(_probe, template, MAPLENS_MAP_INSTANCE | (hasBoss ? MAPLENS_MAP_BOSS : 0));

    /// <summary>Registers a loop. The same name gives the same loop, with the settings that it had first.</summary>
    /// <param name="name">Unique within this process, such as a partition's.</param>
    /// <param name="budget">The time from the start of one round to the start of the next.</param>
    /// <param name="threads">How many work for it at once. A loop that moves between pool threads has 1.</param>
    public LoopHandle RegisterLoop(string name, TimeSpan budget, int threads = 1)
    {
        var loop = _probe == 0 ? 0 : maplens_register_loop(_probe, name, Nanoseconds(budget), (uint)Unsigned(threads));
        return loop == 0 ? LoopHandle.Disabled : _loops.GetOrAdd(loop, static (loop, with) => new(with.Probe, loop, with.Threads), (Probe: _probe, Threads: threads));
    }

    /// <summary>Registers a loop that runs whenever there is work. Its load is the share of time that it is busy.</summary>
    public LoopHandle RegisterEventLoop(string name, int threads = 1) => RegisterLoop(name, TimeSpan.Zero, threads);

    /// <summary>Registers a name for a part of a map's cost. The same name gives the same phase, up to 31 of them.</summary>
    public Phase RegisterPhase(string name) => _probe == 0 ? default : maplens_register_phase(_probe, name);

    /// <summary>
    /// The activity with this name, to <see cref="Recorder.Enter"/>. This is a hook, so a name can be
    /// looked up each time that it is needed.
    /// </summary>
    /// <remarks>
    /// A name is cut to 128 bytes. A probe keeps the first 16,000 or so, and any more share one. So put
    /// nothing in a name that varies without end, or that a player chose.
    /// </remarks>
    public ActivityName Activity(ReadOnlySpan<char> name) => Find(maplens_activity_named, name);

    /// <summary>The activity of running this SQL. Its name has no literals or comments.</summary>
    public ActivityName QueryActivity(ReadOnlySpan<char> sql) => Find(maplens_activity_of_query, sql);

    /// <summary>
    /// The activity of running this command. Its name has no arguments. Pass only commands that exist,
    /// since a player can type anything.
    /// </summary>
    public ActivityName CommandActivity(ReadOnlySpan<char> command) => Find(maplens_activity_of_command, command);

    private ActivityName Find(delegate* unmanaged[SuppressGCTransition]<nint, byte*, ActivityName> find, ReadOnlySpan<char> text)
    {
        if (_probe == 0) return default;
        // A name needs only the start of the text.
        const int Size = 1024;
        var bytes = stackalloc byte[Size + 1];
        Utf8.FromUtf16(text, new Span<byte>(bytes, Size), out _, out var length);
        bytes[length] = 0;
        return find(_probe, bytes);
    }

    /// <summary>At each end of a round, so that a stall can tell the collector's pauses from the maps' work.</summary>
    internal static void ReportPauses(nint probe) =>
        maplens_set_gc_pause_total(probe, Nanoseconds(GC.GetTotalPauseDuration()));

    /// <summary>Names the build or the content in force from now on.</summary>
    public void SetContentVersion(string version)
    {
        if (_probe != 0) maplens_set_content_version(_probe, version);
    }

    /// <summary>A player is away or vending, or is back. Leaving the map clears the mark.</summary>
    public void SetIdle(long player, bool idle)
    {
        if (_probe != 0) maplens_set_idle(_probe, player, idle);
    }

    /// <inheritdoc cref="SetIdle(long, bool)"/>
    public void SetIdle(string player, bool idle)
    {
        if (_probe != 0) maplens_set_idle_text(_probe, player, idle);
    }

    /// <summary>
    /// An ignored player, such as a game master, keeps a map occupied and counts for nothing else.
    /// Call it before they enter. The mark outlasts a log-out.
    /// </summary>
    public void SetIgnored(long player, bool ignored)
    {
        if (_probe != 0) maplens_set_ignored(_probe, player, ignored);
    }

    /// <inheritdoc cref="SetIgnored(long, bool)"/>
    public void SetIgnored(string player, bool ignored)
    {
        if (_probe != 0) maplens_set_ignored_text(_probe, player, ignored);
    }

    /// <summary>
    /// A round of the server's unnamed loop ends now, and took this long, not counting its sleep. A sampled round
    /// stands for <paramref name="weight"/> like it.
    /// </summary>
    public void ServerTick(TimeSpan took, int weight = 1)
    {
        if (_probe == 0) return;
        ReportPauses(_probe);
        maplens_server_tick_weighted(_probe, Nanoseconds(took), (uint)Unsigned(weight));
    }

    /// <summary><see cref="LoopHandle.Pause"/>, for the server's unnamed loop.</summary>
    public void ServerPause()
    {
        if (_probe != 0) maplens_server_pause(_probe);
    }

    /// <summary>Starts a lap timer.</summary>
    public Lap StartLap() => _probe == 0 ? default : maplens_lap_start(_probe);

    /// <summary>
    /// How many players each occupied map had at the last flush. Instances count under their
    /// template, and ignored players do not count.
    /// </summary>
    public IReadOnlyDictionary<string, long> GetPlayersByMap() =>
        _probe == 0 ? [] : Figures.Players(_probe);

    /// <summary>
    /// Each map's ticks and work up to the last flush. A map that costs nothing for ten minutes is
    /// left out, and starts again from zero.
    /// </summary>
    public IReadOnlyDictionary<string, TimeSpan> GetCostByMap() =>
        _probe == 0 ? [] : Figures.Costs(_probe);

    /// <summary>Each loop's load over the last flush interval. At 1 a loop uses all of its budget.</summary>
    public IReadOnlyDictionary<string, double> GetLoadByLoop() =>
        _probe == 0 ? [] : Figures.Loads(_probe);

    /// <summary>The last ten stalls that have ended, the latest first.</summary>
    public IReadOnlyList<Stall> GetLatestStalls() => _probe == 0 ? [] : Figures.Stalls(_probe);

    /// <summary>Writes all that happened before this millisecond. Blocks for 5 s at most.</summary>
    public void Flush()
    {
        if (_probe != 0) maplens_flush(_probe);
    }

    /// <summary>Writes all that is left and stops, as a normal exit does. Blocks for 5 s at most.</summary>
    public void Dispose()
    {
        if (_probe == 0) return;
        AppDomain.CurrentDomain.ProcessExit -= OnProcessExit;
        _sigterm?.Dispose();
        _meter?.Dispose();
        maplens_shutdown(_probe);
    }

    private void OnProcessExit(object? sender, EventArgs arguments) => Dispose();
}
