// The keeper's promises, as a plain program. Usage: KeeperTests FOLDER

using System.Diagnostics;

using MapLens;

using static Claims;

internal static class KeeperTests
{
    private static async Task Main(string[] args)
    {
        var folder = args[0];
        Directory.CreateDirectory(folder);
        var policy = Path.Join(folder, "policy.json");
        await File.WriteAllTextAsync(policy, """{"maps": [], "default": {"unload_after_s": 0}}""");
        var storage = new Storage();
        using var probe = Probe.Start(new() { Spool = folder, Server = "s", World = "asgard" });
        using var keeper = Keeper.Start(probe, new() { Policy = policy, State = folder, IsActive = true, BossStorage = storage });
        var cave = keeper.Manage(probe.Register("cave"), Residency.Unloaded, "tag");

        await AFailedOrCancelledLoadCanBeTriedAgainAsync(cave);
        await ManyPlayersCauseOneLoadAsync(cave);
        await APlayerWaitsForAnUnloadAndLoadsAgainAsync(keeper, cave);
        await BossDeadlinesGoToTheHostsStorageAsync(keeper, cave, storage);
        await ALoadThatTakesTooLongIsGivenUpAsync(folder, policy);
        await WithoutAProbeAMapIsLoadedOnceAsync();
        WithoutAPolicyFileTheHostsOwnTimeoutHolds(Path.Join(folder, "own"));
    }

    private static void WithoutAPolicyFileTheHostsOwnTimeoutHolds(string folder)
    {
        using var probe = Probe.Start(new() { Spool = folder, Server = "s", EvictMobsAfter = TimeSpan.Zero });
        using var keeper = Keeper.Start(probe, new() { Policy = Path.Join(folder, "missing.json"), State = folder, IsActive = true });
        keeper.Manage(probe.Register("fen"), Residency.Loaded);
        KeeperAction? asked = null;
        SpinWait.SpinUntil(() =>
        {
            if (keeper.TryGetDue(out var task)) using (task) asked = task.Action;
            return asked is not null;
        }, TimeSpan.FromMinutes(1));
        Check(asked == KeeperAction.Evict);
    }

    private static async Task WithoutAProbeAMapIsLoadedOnceAsync()
    {
        using var keeper = Keeper.Start(Probe.Disabled, new() { Policy = "unused", State = "unused" });
        var cave = keeper.Manage(Probe.Disabled.Register("cave"), Residency.Unloaded);
        await AFailedOrCancelledLoadCanBeTriedAgainAsync(cave);
        await ManyPlayersCauseOneLoadAsync(cave);
        Check(!keeper.TryGetDue(out _) && keeper.Status.Problem is not null);
    }

    private static async Task AFailedOrCancelledLoadCanBeTriedAgainAsync(KeptMap cave)
    {
        var failed = cave.EnsureLoadedAsync((_, _) => throw new IOException("no disk")).AsTask();
        await Task.WhenAny(failed);
        Check(failed.Exception?.InnerException is IOException);

        using var loggedOut = new CancellationTokenSource();
        var cancelled = cave.EnsureLoadedAsync((_, _) => new TaskCompletionSource().Task, loggedOut.Token).AsTask();
        await loggedOut.CancelAsync();
        await Task.WhenAny(cancelled);
        Check(cancelled.IsCanceled);
    }

    private static async Task ManyPlayersCauseOneLoadAsync(KeptMap cave)
    {
        var loads = 0;
        await Task.WhenAll(Enumerable.Range(0, 200).Select(player => Task.Run(async () =>
        {
            using var admission = await cave.EnsureLoadedAsync(async (_, token) =>
            {
                await Task.Delay(50, token);
                Interlocked.Increment(ref loads);
            });
            Check(Volatile.Read(ref loads) == 1);
            cave.Handle.Enter(player);
        })));
    }

    private static async Task APlayerWaitsForAnUnloadAndLoadsAgainAsync(Keeper keeper, KeptMap cave)
    {
        Check(!keeper.TryGetDue(out var unload));
        var allocated = GC.GetAllocatedBytesForCurrentThread();
        for (var round = 0; round < 1000; round++) keeper.TryGetDue(out _);
        Check(GC.GetAllocatedBytesForCurrentThread() == allocated);

        cave.Handle.Reconcile(ReadOnlySpan<long>.Empty);
        for (var waited = Stopwatch.StartNew(); !keeper.TryGetDue(out unload);) Check(waited.Elapsed.TotalMinutes < 1);
        Check(unload is { Action: KeeperAction.Unload, Map.Tag: "tag" });
        var asked = KeeperAction.None;
        var entry = cave.EnsureLoadedAsync((action, _) => Task.FromResult(asked = action)).AsTask();
        await Task.Delay(20);
        Check(!entry.IsCompleted && unload.Done() && !unload.Done());
        using var admission = await entry;
        Check(asked == KeeperAction.Load && keeper.Status is { LoadedMaps: 1, Problem: null });
    }

    private static async Task BossDeadlinesGoToTheHostsStorageAsync(Keeper keeper, KeptMap cave, Storage storage)
    {
        var deadline = keeper.BossKilled(cave.Handle, 7, DateTimeOffset.UtcNow.AddHours(1));
        Check(await keeper.SyncBossesAsync() && storage.Rows[7] == deadline);
        storage.Rows[8] = deadline;
        Check(keeper.BossDeadline(8, TimeSpan.Zero) is null);
        Check(await keeper.SyncBossesAsync() && keeper.BossDeadline(8, TimeSpan.Zero) == deadline);
        storage.IsDown = true;
        Check(!await keeper.SyncBossesAsync() && keeper.Status.Problem!.Contains("it is down"));
        storage.IsDown = false;
    }

    private static async Task ALoadThatTakesTooLongIsGivenUpAsync(string folder, string policy)
    {
        using var probe = Probe.Start(new() { Spool = folder, Server = "slow" });
        using var keeper = Keeper.Start(probe, new() { Policy = policy, State = folder, LoadTimeout = TimeSpan.FromMilliseconds(30) });
        var (cave, stuck) = (keeper.Manage(probe.Register("cave"), Residency.Unloaded), new TaskCompletionSource());
        var told = CancellationToken.None;
        var first = cave.EnsureLoadedAsync((_, token) =>
        {
            told = token;
            return stuck.Task;
        }).AsTask();
        await Task.WhenAny(first);
        stuck.SetResult();
        Check(first.Exception?.InnerException is TimeoutException && told.IsCancellationRequested);
        Check(keeper.Status.LoadedMaps == 0);
    }

    private sealed class Storage : IBossStorage
    {
        public Dictionary<long, DateTimeOffset> Rows { get; } = [];

        public bool IsDown { get; set; }

        public IEnumerable<KeyValuePair<long, DateTimeOffset>> Load(string world) =>
            IsDown || world != "asgard" ? throw new IOException("it is down") : Rows;

        public void Save(string world, IReadOnlyDictionary<long, DateTimeOffset> deadlines)
        {
            foreach (var (spawn, at) in deadlines) Rows[spawn] = at;
        }
    }
}
