// A small async map server that loads its maps on demand and follows a policy file, with simulated players.
// Usage: KeeperExample FOLDER

using MapLens;

var policy = Path.Join(Directory.CreateDirectory(args[0]).FullName, "policy.json");
// `maplens recommend --out policy.json` writes this file, with minutes where this has tenths of a second.
await File.WriteAllTextAsync(policy, """
    {"maps": [
      {"map": "harbor_town", "policy": "AlwaysLoaded"},
      {"map": "salt_marsh", "evict_mobs_after_s": 0.1, "unload_after_s": 0.3}
    ]}
    """);

using var probe = Probe.Start(new() { Spool = Path.Join(args[0], "spool"), Server = "world-1" });
using var keeper = Keeper.Start(probe, new() { Policy = policy, State = Path.Join(args[0], "state"), IsActive = true });
var (town, marsh) = (Manage("harbor_town"), Manage("salt_marsh"));
using var stopping = new CancellationTokenSource();
var rounds = RunRoundsAsync();

// Each party of ten finds the marsh unloaded, and causes one load between them.
for (var party = 0; party < 2; party++)
{
    await Task.WhenAll(Enumerable.Range(party * 10, 10).Select(PlayAsync));
    while (keeper.Status.LoadedMaps > 1) await Task.Delay(50);
}
await stopping.CancelAsync();
await rounds;

KeptMap Manage(string name) => keeper.Manage(probe.Register(name), Residency.Unloaded, new Zone(name));

async Task PlayAsync(int player)
{
    foreach (var map in new[] { town, marsh })
    {
        using (await map.EnsureLoadedAsync(((Zone)map.Tag!).CarryOutAsync)) map.Handle.Enter(player);
        await Task.Delay(50);
        map.Handle.Leave(player);
    }
}

async Task RunRoundsAsync()
{
    using var timer = new PeriodicTimer(TimeSpan.FromMilliseconds(20));
    while (!stopping.IsCancellationRequested && await timer.WaitForNextTickAsync())
    {
        // The round does not wait for the work.
        while (keeper.TryGetDue(out var task)) _ = ObeyAsync(task);
    }
}

static async Task ObeyAsync(KeeperTask task)
{
    using (task)
    {
        await ((Zone)task.Map.Tag!).CarryOutAsync(task.Action, CancellationToken.None);
        task.Done();
    }
}

/// <summary>Stands for the server's own loading and unloading.</summary>
internal sealed class Zone(string name)
{
    public async Task CarryOutAsync(KeeperAction action, CancellationToken cancellationToken)
    {
        await Task.Delay(30, cancellationToken);
        Console.WriteLine($"{action} {name}");
    }
}
