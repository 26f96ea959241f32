using System.Diagnostics;

using MapLens;

namespace Example;

/// <summary>
/// Owns some maps and ticks them every 100 ms. Like an Orleans grain, it does one thing at a time,
/// on whichever pool thread is free.
/// </summary>
internal sealed class Partition(Probe probe, string name)
{
    private readonly object _turn = new();
    private readonly LoopHandle _loop = probe.RegisterLoop(name, Simulated.Interval);
    private readonly Phase _ai = probe.RegisterPhase("ai");
    private readonly Phase _movement = probe.RegisterPhase("movement");
    private readonly Phase _paths = probe.RegisterPhase("paths");
    private readonly Dictionary<string, Map> _maps = Simulated.Maps
        .Where(map => map.Partition == name)
        .ToDictionary(map => map.Name, map => new Map(probe.Register(map.Name), map.TickMs));

    // The example's own figures, to compare with what maplens says.
    private readonly Stopwatch _busy = new();
    private int _rounds;

    public string Name => name;

    public double Load => _busy.Elapsed / (_rounds * Simulated.Interval);

    public bool Owns(string map) => _maps.ContainsKey(map);

    public async Task RunAsync(CancellationToken stopping)
    {
        using var timer = new PeriodicTimer(Simulated.Interval);
        while (!stopping.IsCancellationRequested && await timer.WaitForNextTickAsync(CancellationToken.None))
        {
            lock (_turn) Tick();
        }
    }

    public void Add(long player, string mapName)
    {
        lock (_turn)
        {
            var map = _maps[mapName];
            map.Lens.Enter(player);
            if (map.HasMobs) return;
            var lap = probe.StartLap();
            map.HasMobs = true;
            map.Lens.MobsRespawned(lap.Split());
            map.Lens.SetMobs(130);
        }
    }

    public void Remove(long player, string map) => _maps[map].Lens.Leave(player);

    /// <summary>A path search is the partition's work too, though it runs between rounds.</summary>
    public void MovePlayer(string map)
    {
        lock (_turn)
        {
            using var recorder = _loop.BeginRecording();
            _busy.Start();
            Simulated.Work(2);
            recorder.LapWork(_maps[map].Lens, _paths);
            _busy.Stop();
        }
    }

    public void KillMob(string map) => _maps[map].Lens.MobKills();

    private void Tick()
    {
        using var round = _loop.BeginRound();
        _busy.Start();
        foreach (var map in _maps.Values.Where(map => map.HasMobs))
        {
            Simulated.Work(0.75 * map.TickMs);
            round.LapPhase(map.Lens, _ai);
            Simulated.Work(0.25 * map.TickMs);
            round.LapPhase(map.Lens, _movement);
            round.Lap(map.Lens);
        }
        _busy.Stop();
        _rounds++;
    }

    private sealed record Map(MapHandle Lens, double TickMs)
    {
        public bool HasMobs { get; set; }
    }
}
