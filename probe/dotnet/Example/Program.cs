// A small async map server with simulated players, and the probe in it.
// Usage: Example SPOOL

using MapLens;

using var probe = Probe.Start(new() { Spool = args[0], Server = "map-cs" });
probe.SetContentVersion("episode-1");

var town = probe.Register("prontera");
var field = probe.Register("龍骨荒野", hasBoss: true);
MapHandle[] maps = [town, field, probe.Register("attic")];
field.SetMobs(130);

// A game master keeps the town occupied, but is no visitor.
probe.SetIgnored("gm", true);
town.Enter("gm");

var allInTown = new TaskCompletionSource();
var sessions = Enumerable.Range(150_000, 50).Select(PlayAsync).ToList();
await RunTicksAsync();
await Task.WhenAll(sessions);

async Task RunTicksAsync()
{
    using var timer = new PeriodicTimer(TimeSpan.FromMilliseconds(20));
    for (var round = 0; round < 25; round++)
    {
        await timer.WaitForNextTickAsync();
        var wholeRound = probe.StartLap();
        var lap = probe.StartLap();
        foreach (var map in maps)
        {
            // The map's own tick, which may go on in another thread.
            await Task.Yield();
            lap.Record(map);
        }
        probe.ServerTick(wholeRound.Split());
        allInTown.TrySetResult();
    }
}

// After the town, sessions run on many pool threads at once.
async Task PlayAsync(int player)
{
    town.Enter(player);
    town.NpcInteractions();
    await allInTown.Task;
    await Task.Delay(100);
    town.Leave(player);

    if (player % 10 == 0)
    {
        var tower = probe.RegisterInstance("1@tower");
        tower.Enter(player);
        await Task.Delay(50);
        tower.Release();
        return;
    }

    field.Enter(player);
    for (var fight = 0; fight < 4; fight++)
    {
        await Task.Delay(20);
        field.PacketsIn(1, 24);
        field.MobKills();
    }
    field.Leave(player);
}
