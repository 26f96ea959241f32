// The package's promises, as a plain program: the SDK alone has no test framework.
// Usage: Tests SPOOL [no-library | sigterm]

using System.Diagnostics.Metrics;

using MapLens;

using static Claims;

var spool = args[0];
if (args is [_, "no-library"])
{
    AMissingLibraryWarnsOnceAndDoesNothing();
    return;
}

if (args is [_, "sigterm"])
{
    // The check's script sends the signal, and expects it to end the process.
    CallEveryHook(Probe.Start(new() { Spool = spool, Server = "sigterm" }), "good");
    Thread.Sleep(20);
    Console.WriteLine("ready");
    Thread.Sleep(TimeSpan.FromMinutes(1));
    return;
}

ABadSettingIsNamed();
HooksDoNotAllocate();
HealthPlayersLoadsAndCostsAreMetrics();
NullsAndLateCallsAreHarmless();
AWriteErrorIsInTheHealth();
ARecorderCountsEveryTickOnAnyPath();
ThreadsThatShareARecorderDoNoHarm();
StallTests.Run(spool);
await HostingTests.RunAsync(Path.Join(spool, "hosted"));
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
    // The runtime sets things up at the first registration, and at the first that is repeated.
    for (var round = 0; round < 2; round++) CallEveryHook(probe, "town");
    var before = GC.GetAllocatedBytesForCurrentThread();
    for (var round = 0; round < 1000; round++) CallEveryHook(probe, "town");
    Check(GC.GetAllocatedBytesForCurrentThread() == before);
}

void HealthPlayersLoadsAndCostsAreMetrics()
{
    using var probe = Probe.Start(new() { Spool = spool, Server = "s", MaxMaps = 2 });
    probe.Register("龍骨荒野").Reconcile(["Alice", "Bob", "42"]);
    probe.Register("town").Enter(42);
    Check(!probe.Register("one too many").IsLive);
    var main = probe.RegisterLoop("main", TimeSpan.FromMilliseconds(100));
    main.Round(TimeSpan.FromMilliseconds(95), 2);
    main.Tick(probe.Register("town"), TimeSpan.FromMilliseconds(90), 2);
    Thread.Sleep(1010);
    probe.Flush();

    var seen = new Dictionary<string, double>();
    using var listener = new MeterListener();
    listener.InstrumentPublished = (instrument, _) =>
    {
        if (instrument.Meter.Name == Probe.MeterName) listener.EnableMeasurementEvents(instrument);
    };
    listener.SetMeasurementEventCallback<long>((instrument, value, tags, _) =>
        seen.Add($"{instrument.Name} {tags[^1].Value}", value));
    listener.SetMeasurementEventCallback<double>((instrument, value, tags, _) =>
        seen.Add($"{instrument.Name} {tags[^1].Value}", value));
    listener.Start();
    listener.RecordObservableInstruments();
    Check(seen["maplens.map.players 龍骨荒野"] == 2 && seen["maplens.map.players town"] == 1);
    Check(seen["maplens.probe.live_maps s"] == 2 && seen["maplens.probe.refused_maps s"] == 1);
    Check(seen["maplens.probe.written s"] > 0 && seen["maplens.probe.write_failing s"] == 0);
    Check(seen["maplens.loop.load main"] == 0.9 && seen["maplens.map.cost town"] == 0.18);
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

// The package writes most ticks into the library's ring itself, so this also checks their layout.
void ARecorderCountsEveryTickOnAnyPath()
{
    using var probe = Probe.Start(new() { Spool = spool, Server = "s" });
    using var other = Probe.Start(new() { Spool = spool, Server = "other" });
    var (town, field, foreign) = (probe.Register("town"), probe.Register("field"), other.Register("foreign"));
    var main = probe.RegisterLoop("main", TimeSpan.FromMilliseconds(100));
    TimeSpan[] edges = [new(10_737_417), new(10_737_418), new(10_737_419), TimeSpan.FromMinutes(1)];
    Parallel.For(0, 4, _ =>
    {
        using var round = main.BeginRound();
        foreach (var took in edges) round.Tick(field, took);
        round.Tick(field, TimeSpan.FromSeconds(-1));
        round.Tick(foreign, new(5));
        round.Tick(default, new(5));
        for (var tick = 0; tick < 100_000; tick++) round.Tick(town, new(3));
    });
    probe.Dispose();
    other.Dispose();
    var costs = probe.GetCostByMap();
    Check(costs["town"].Ticks == 4 * 300_000 && costs["field"].Ticks == 4 * edges.Sum(took => took.Ticks));
    Check(other.GetCostByMap()["foreign"].Ticks == 4 * 5);
}

void ThreadsThatShareARecorderDoNoHarm()
{
    using var probe = Probe.Start(new() { Spool = spool, Server = "s" });
    var (town, field) = (probe.Register("town"), probe.Register("field"));
    var shared = probe.RegisterEventLoop("shared");
    var round = shared.BeginRound();
    Parallel.For(0, 20_000, _ =>
    {
        for (var tick = 0; tick < 100; tick++) round.Tick(town, new(3));
        round.Dispose();
        round = shared.BeginRound();
    });
    using (var careful = probe.RegisterEventLoop("careful").BeginRound()) careful.Tick(field, new(7));
    probe.Dispose();
    Check(probe.GetCostByMap()["field"].Ticks == 7 && probe.Health.DroppedEvents == 0);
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
    // A constant span would allocate here, until .NET 8 has optimised this method.
    map.Reconcile(stackalloc long[] { 1, -2 });
    map.Reconcile(["1", "-2"]);
    map.Tick(millisecond);
    map.Tick(2 * millisecond, 9000);
    var lap = probe.StartLap();
    lap.Record(map);
    probe.ServerTick(lap.Split());
    probe.ServerPause();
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

    var (looped, main, ai) = (probe.Register("looped"), probe.RegisterLoop("main", 100 * millisecond), probe.RegisterPhase("ai"));
    using (Recorder round = main.BeginRound(), worker = main.BeginRecording())
    {
        using (var script = round.Enter(probe.Activity("Arena::OnTimer"), looped, ai))
        {
            using var command = round.Enter(probe.CommandActivity("@warp prontera"));
            round.Enter(probe.QueryActivity("SELECT 1")).Finish(millisecond);
        }
        round.LapPhase(looped, ai);
        round.Lap(looped);
        round.Skip();
        round.LapWork(default, ai);
        round.Phase(looped, ai, millisecond);
        round.Tick(looped, 2 * millisecond);
        worker.Work(looped, default, millisecond);
    }
    main.Round(millisecond);
    main.Pause();
    main.Tick(looped, 4 * millisecond, 3);
    main.Work(looped, ai, 3 * millisecond);
    looped.Work(ai, 4 * millisecond);
    looped.SetMobMemoryBytes(5);
}
