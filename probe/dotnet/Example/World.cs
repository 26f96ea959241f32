using MapLens;

using Microsoft.Extensions.Hosting;

namespace Example;

/// <summary>Runs two partitions until twenty players have crossed both, and prints their loads.</summary>
internal sealed class World(Probe probe, IHostApplicationLifetime lifetime) : BackgroundService
{
    private readonly Partition[] _partitions = [new(probe, "north"), new(probe, "south")];

    protected override async Task ExecuteAsync(CancellationToken stoppingToken)
    {
        // A game master keeps the town occupied, but is no visitor.
        probe.SetIgnored(1, true);
        OwnerOf("prontera").Add(1, "prontera");

        using var stopping = CancellationTokenSource.CreateLinkedTokenSource(stoppingToken);
        var loops = _partitions.Select(partition => partition.RunAsync(stopping.Token)).ToList();
        await Task.WhenAll(Enumerable.Range(150_000, 20).Select(player => PlayAsync(player, stoppingToken)));
        await stopping.CancelAsync();
        await Task.WhenAll(loops);

        foreach (var partition in _partitions) Console.WriteLine($"load of {partition.Name}: {partition.Load:F3}");
        lifetime.StopApplication();
    }

    private Partition OwnerOf(string map) => _partitions.First(partition => partition.Owns(map));

    private async Task PlayAsync(long player, CancellationToken stopping)
    {
        string? last = null;
        foreach (var map in (string[])["prontera", "prt_fild08", "龍骨荒野"])
        {
            // Across partitions, the new one adds a player before the old one removes them.
            var (from, to) = (last is null ? null : OwnerOf(last), OwnerOf(map));
            if (from == to) from.Remove(player, last!);
            to.Add(player, map);
            if (from != to) from?.Remove(player, last!);
            last = map;
            for (var step = 0; step < 4; step++)
            {
                await Task.Delay(500, stopping);
                OwnerOf(map).MovePlayer(map);
            }
            if (map != "prontera") OwnerOf(map).KillMob(map);
        }
        OwnerOf(last!).Remove(player, last!);
    }
}
