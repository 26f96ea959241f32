using MapLens;

using static Claims;

/// <summary>Stalls under the real clock, and the real garbage collector.</summary>
internal static class StallTests
{
    public static void Run(string spool)
    {
        AStallNamesItsQueryWithoutLiterals(spool);
        ACollectionIsNoMapsFault(spool);
    }

    private static void AStallNamesItsQueryWithoutLiterals(string spool)
    {
        using var probe = Probe.Start(new() { Spool = spool, Server = "s" });
        var town = probe.Register("town");
        using (var round = probe.RegisterEventLoop("main").BeginRound())
        using (round.Enter(probe.Activity("龍::OnTimer"), town))
        using (round.Enter(probe.QueryActivity($"SELECT '{new string('x', 2000)}'"), town))
        {
            Thread.Sleep(1000);
        }
        probe.Flush();
        Check(probe.GetLatestStalls() is [{ Cause: "龍::OnTimer > SELECT ?... on town", Duration.TotalSeconds: >= 0.99 }]);
    }

    private static void ACollectionIsNoMapsFault(string spool)
    {
        using var probe = Probe.Start(new() { Spool = spool, Server = "s", StallAfter = TimeSpan.FromMilliseconds(100) });
        var town = probe.Register("town");
        var survivors = Enumerable.Range(0, 1_000_000).Select(_ => new object()).ToList();
        using (var round = probe.RegisterEventLoop("main").BeginRound())
        {
            var until = GC.GetTotalPauseDuration() + TimeSpan.FromMilliseconds(400);
            while (GC.GetTotalPauseDuration() < until) GC.Collect();
            round.Lap(town);
        }
        GC.KeepAlive(survivors);
        probe.Flush();
        Check(probe.GetLatestStalls() is [{ Cause: "garbage collection" }]);
    }
}
