// The package's promises, as a plain program: the SDK alone has no test framework.
// Usage: Tests SPOOL [no-library]

using System.Diagnostics.Metrics;
using System.Runtime.CompilerServices;

using MapLens;

var spool = args[0];
if (args is [_, "no-library"])
{
    AMissingLibraryWarnsOnceAndDoesNothing();
    return;
}

ABadSettingIsNamed();
HooksDoNotAllocate();
HealthAndPlayersAreMetrics();
NullsAndLateCallsAreHarmless();
AWriteErrorIsInTheHealth();
// Never disposed, so its figures reach the spool only if a normal exit flushes.
CallEveryHook(Probe.Start(new() { Spool = Path.Join(spool, "exit"), Server = "exit" }), "good");
Thread.Sleep(20);

void AMissingLibraryWarnsOnceAndDoesNothing()
{
    var warnings = new List<string>();
    for (var start = 0; start < 2; start++)
    {
        using var probe = Probe.Start(new() { Spool = spool, Server = "s", OnWarning = warnings.Add });
        CallEveryHook(probe, "town");
        probe.Flush();
        Check(!probe.IsEnabled && probe.Health == default && probe.GetPlayersByMap().Count == 0);
    }
    Check(warnings is [var warning] && warning.Contains("maplens_ffi"));
    Check(!Directory.Exists(spool));
}

void ABadSettingIsNamed()
{
    Check(Refusal(new() { Spool = spool, Server = " " }).Contains("server's name"));
    Check(Refusal(new() { Spool = spool, Server = "s", MaxMaps = 0 }).Contains("MaxMaps"));
    Check(Refusal(new() { Spool = spool, Server = "s", FlushInterval = TimeSpan.FromMilliseconds(1) }).Contains("10 ms"));

    static string Refusal(ProbeOptions options)
    {
        try
        {
            Probe.Start(options).Dispose();
            return "";
        }
        catch (ArgumentException error)
        {
            return error.Message;
        }
    }
}

void HooksDoNotAllocate()
{
    using var probe = Probe.Start(new() { Spool = spool, Server = "s" });
    CallEveryHook(probe, "town");
    var before = GC.GetAllocatedBytesForCurrentThread();
    for (var round = 0; round < 1000; round++) CallEveryHook(probe, "town");
    Check(GC.GetAllocatedBytesForCurrentThread() == before);
}

void HealthAndPlayersAreMetrics()
{
    using var probe = Probe.Start(new() { Spool = spool, Server = "s", MaxMaps = 2 });
    probe.Register("龍骨荒野").Reconcile(["Alice", "Bob", "42"]);
    probe.Register("town").Enter(42);
    Check(!probe.Register("one too many").IsLive);
    Thread.Sleep(5);
    probe.Flush();

    var seen = new Dictionary<string, long>();
    using var listener = new MeterListener();
    listener.InstrumentPublished = (instrument, _) =>
    {
        if (instrument.Meter.Name == Probe.MeterName) listener.EnableMeasurementEvents(instrument);
    };
    listener.SetMeasurementEventCallback<long>((instrument, value, tags, _) =>
        seen.Add($"{instrument.Name} {tags[^1].Value}", value));
    listener.Start();
    listener.RecordObservableInstruments();
    Check(seen["maplens.map.players 龍骨荒野"] == 2 && seen["maplens.map.players town"] == 1);
    Check(seen["maplens.probe.live_maps s"] == 2 && seen["maplens.probe.refused_maps s"] == 1);
    Check(seen["maplens.probe.written s"] > 0 && seen["maplens.probe.write_failing s"] == 0);
}

void NullsAndLateCallsAreHarmless()
{
    var probe = Probe.Start(new() { Spool = spool, Server = "s" });
    var town = probe.Register("town");
    town.Enter(null!);
    town.Reconcile(["Alice", null!]);
    town.Tick(TimeSpan.MaxValue);
    town.Tick(TimeSpan.MinValue, -1);
    probe.SetContentVersion(null!);
    Check(!probe.Register(null!).IsLive);
    probe.Dispose();
    Check(probe.GetPlayersByMap().Count == 0);
    CallEveryHook(probe, "town");
    CallEveryHook(Probe.Disabled, "town");
    town.Release();
    probe.Dispose();
}

void AWriteErrorIsInTheHealth()
{
    var file = Path.Join(spool, "file");
    File.WriteAllText(file, "");
    var probe = Probe.Start(new() { Spool = file, Server = "s" });
    probe.Dispose();
    Check(probe.Health is { DroppedFrames: > 0, WriteError: { } error } && error.Contains(file));
}

static void CallEveryHook(Probe probe, string name)
{
    var map = probe.Register(name);
    var millisecond = TimeSpan.FromMilliseconds(1);
    probe.SetIgnored(99, true);
    probe.SetIgnored("99", false);
    map.Enter(1);
    map.Enter("Alice");
    probe.SetIdle(1, true);
    probe.SetIdle("1", false);
    map.Leave(1);
    map.Leave("Alice");
    map.Reconcile([1, -2]);
    map.Reconcile(["1", "-2"]);
    map.Tick(millisecond);
    map.Tick(2 * millisecond, 9000);
    var lap = probe.StartLap();
    lap.Record(map);
    probe.ServerTick(lap.Split());
    map.Work(3 * millisecond);
    map.Cpu(4 * millisecond);
    map.NpcInteractions(5);
    map.MobKills(6);
    map.PacketsIn(7, 100);
    map.PacketsOut(8, 200);
    map.SetMobs(9);
    map.SetNpcs(10);
    map.SetMemoryBytes(11);
    map.LoadStarted();
    map.LoadFinished(millisecond, LoadOutcome.Failed);
    map.Unloaded();
    map.MobsEvicted();
    map.MobsRespawned(millisecond);
    map.BossKilled(1, DateTimeOffset.MaxValue);
    map.BossSpawned(1);
}

static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string claim = "")
{
    if (!holds) throw new InvalidOperationException($"Not so: {claim}");
}
