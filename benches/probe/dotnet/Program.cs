// Nanoseconds to record a tick from C#, over 1,300 maps in turn, beside System.Diagnostics.Metrics,
// with warm caches and with cold.
// Usage: Bench [JSON-FILE]

using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Numerics;
using System.Text.Json;

using MapLens;

const int Maps = 1300, Samples = 101, WarmUps = 300;
// As many as fit in a ring, which would otherwise overflow: no server ticks this fast.
const int WarmRounds = 24;

// Log-normal, as in the Rust benchmark: medians round 40 µs, and one tick in a hundred a spike.
var random = new Random(1);
double LogNormal(double sigma) =>
    Math.Exp(sigma * Math.Sqrt(-2 * Math.Log(1 - random.NextDouble())) * Math.Cos(Math.Tau * random.NextDouble()));
var medians = Enumerable.Range(0, Maps).Select(_ => (int)(400 * LogNormal(1.1))).ToArray();
var factors = Enumerable.Range(0, 8192)
    .Select(_ => (ushort)(1024 * LogNormal(0.3) * (random.Next(100) == 0 ? random.Next(2, 20) : 1))).ToArray();

var spool = Directory.CreateTempSubdirectory();
var probe = Probe.Start(new() { Spool = spool.FullName, Server = "bench" });
if (!probe.IsEnabled) return 1;
var names = Enumerable.Range(0, Maps).Select(map => $"field_{map:0000}").ToArray();
var handles = names.Select(name => probe.Register(name)).ToArray();

var main = probe.RegisterLoop("main", TimeSpan.FromMilliseconds(100));

// The least that a listener can do to give each map a histogram, a total and a maximum from any
// thread. An instrument for each map is a cached handle: there are no tags, and nothing to look up.
using var meter = new Meter("bench");
using var listener = new MeterListener();
listener.SetMeasurementEventCallback<long>((_, value, _, aggregate) => ((Aggregate)aggregate!).Add(value));
var histograms = names.Select(name => meter.CreateHistogram<long>(name)).ToArray();
var aggregates = names.Select(_ => new Aggregate()).ToArray();
for (var map = 0; map < Maps; map++) listener.EnableMeasurementEvents(histograms[map], aggregates[map]);
listener.Start();

(string Name, Action<TimeSpan[]> Record)[] contenders =
[
    ("loop_record", ticks => RecordInLoop(main, handles, ticks)),
    ("record", ticks => RecordFromAnyThread(handles, ticks)),
    ("histogram_record", ticks => RecordInHistograms(histograms, ticks)),
];
// More than the last-level cache of the machines that this has run on.
var sweep = new long[(96 << 20) / sizeof(long)];
var durations = new TimeSpan[Maps];

// Until the runtime has compiled its optimised code.
for (var sample = 0; sample < WarmUps; sample++)
{
    foreach (var (_, record) in contenders) Time(record, sample, isCold: false);
}

var figures = new Dictionary<string, double>();
var missed = false;
foreach (var (suffix, isCold) in new[] { ("", false), ("_cold", true) })
{
    var samples = contenders.Select(_ => new List<double>()).ToArray();
    for (var sample = 0; sample < Samples; sample++)
    {
        foreach (var ((_, record), times) in contenders.Zip(samples))
        {
            // Brings the contender's memory back into the caches.
            if (!isCold) Time(record, 2 * sample, isCold);
            times.Add(Time(record, 2 * sample + 1, isCold));
        }
    }
    foreach (var ((name, _), times) in contenders.Zip(samples))
    {
        figures[name + suffix] = Math.Round(times.Order().ElementAt(Samples / 2), 3);
    }
    var ratio = figures[$"histogram_record{suffix}"] / figures[$"loop_record{suffix}"];
    missed |= ratio < 4;
    Console.WriteLine($"C# histogram_record{suffix} / loop_record{suffix}: {ratio:F2}, at least 4: {(ratio < 4 ? "MISSED" : "met")}");
}
probe.Dispose();
spool.Delete(recursive: true);
if (probe.Health.DroppedEvents > 0 || probe.GetCostByMap().Count != Maps || aggregates[0].Total == 0) return 1;

var json = JsonSerializer.Serialize(figures);
Console.WriteLine(json);
if (args is [var file]) File.WriteAllText(file, json + "\n");
return missed ? 1 : 0;

// Nanoseconds per call.
double Time(Action<TimeSpan[]> record, int sample, bool isCold)
{
    // Empties the ring. A flush does nothing within the millisecond of the last one.
    for (var start = Stopwatch.GetTimestamp(); Stopwatch.GetElapsedTime(start).TotalMilliseconds < 1;) Thread.SpinWait(1);
    probe.Flush();
    var (rounds, took) = (isCold ? 1 : WarmRounds, 0L);
    for (var round = sample * rounds; round < (sample + 1) * rounds; round++)
    {
        for (var word = 0; isCold && word < sweep.Length; word += 8) sweep[word]++;
        // A host has just measured its durations, so they are warm for everyone. So is the timer.
        for (var map = 0; map < Maps; map++)
        {
            durations[map] = new((long)medians[map] * factors[(round * (Maps + 1) + map) & 8191] >> 10);
        }
        Stopwatch.GetTimestamp();
        var start = Stopwatch.GetTimestamp();
        record(durations);
        took += Stopwatch.GetTimestamp() - start;
    }
    return took * 1e9 / Stopwatch.Frequency / (rounds * Maps);
}

static void RecordInLoop(LoopHandle main, MapHandle[] maps, TimeSpan[] ticks)
{
    using var round = main.BeginRound();
    for (var map = 0; map < maps.Length; map++) round.Tick(maps[map], ticks[map]);
}

static void RecordFromAnyThread(MapHandle[] maps, TimeSpan[] ticks)
{
    for (var map = 0; map < maps.Length; map++) maps[map].Tick(ticks[map]);
}

static void RecordInHistograms(Histogram<long>[] maps, TimeSpan[] ticks)
{
    for (var map = 0; map < maps.Length; map++) maps[map].Record(ticks[map].Ticks);
}

/// <summary>One bucket an octave: far coarser than the probe's, which favours the peer.</summary>
internal sealed class Aggregate
{
    private readonly object _lock = new();
    private readonly long[] _buckets = new long[64];
    private long _longest;

    public long Total { get; private set; }

    public void Add(long value)
    {
        lock (_lock)
        {
            _buckets[BitOperations.Log2((ulong)value)]++;
            Total += value;
            _longest = Math.Max(_longest, value);
        }
    }
}
