using MapLens;

namespace Example;

/// <summary>Passes the maps' state on to clients every 100 ms. It sees traffic, but not who is where.</summary>
internal static class Gateway
{
    public static async Task RunAsync(Probe probe)
    {
        var loop = probe.RegisterLoop("feed", Simulated.Interval);
        var fanOut = probe.RegisterPhase("fan-out");
        var occupied = Simulated.Maps[..3].Select(map => probe.Register(map.Name)).ToList();
        using var timer = new PeriodicTimer(Simulated.Interval);
        for (var count = 0; count < 50 && await timer.WaitForNextTickAsync(); count++)
        {
            using var round = loop.BeginRound();
            foreach (var map in occupied)
            {
                // Waiting for the world's answer is no cost of this process.
                await Task.Delay(2);
                round.Skip();
                Simulated.Work(1);
                map.PacketsOut(2, 48);
                round.LapPhase(map, fanOut);
                round.Lap(map);
            }
        }
    }
}
