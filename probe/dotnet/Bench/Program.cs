// Nanoseconds to record a tick from C#, over 1,300 maps in turn, beside System.Diagnostics.Metrics.
// Usage: Bench [JSON-FILE]

using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Numerics;
using System.Text.Json;

using MapLens;

const int Maps = 1300, Rounds = 1000, Samples = 31, WarmUps = 40;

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

// The least that a listener can do to give each map a histogram, a total and a maximum from any thread.
using var meter = new Meter("bench");
var histogram = meter.CreateHistogram<long>("tick");
var tags = names.Select(name => new KeyValuePair<string, object?>("map", name)).ToArray();
var aggregates = names.ToDictionary(name => name, _ => new Aggregate());
using var listener = new MeterListener();
listener.SetMeasurementEventCallback<long>((_, value, tags, _) => aggregates[(string)tags[0].Value!].Add(value));
listener.EnableMeasurementEvents(histogram);
listener.Start();

List<double> ours = [], theirs = [];
for (var sample = 0; sample < WarmUps + Samples; sample++)
{
    // The first pass of each brings its memory back into the caches.
    Time(new ProbeRecorder(handles), 2 * sample, medians, factors);
    ours.Add(Time(new ProbeRecorder(handles), 2 * sample + 1, medians, factors));
    Time(new MetricsRecorder(histogram, tags), 2 * sample, medians, factors);
    theirs.Add(Time(new MetricsRecorder(histogram, tags), 2 * sample + 1, medians, factors));
}
probe.Dispose();
spool.Delete(recursive: true);
if (probe.Health.DroppedEvents > 0 || aggregates[names[0]].Total == 0) return 1;

var (record, histogramRecord) = (Median(ours), Median(theirs));
var json = JsonSerializer.Serialize(new { record, histogram_record = histogramRecord });
var ratio = histogramRecord / record;
Console.WriteLine($"{json}\nHistogram.Record / record: {ratio:F2}, at least 3: {(ratio >= 3 ? "met" : "MISSED")}");
if (args is [var file]) File.WriteAllText(file, json + "\n");
return 0;

static double Median(List<double> samples) => Math.Round(samples.Skip(WarmUps).Order().ElementAt(Samples / 2), 3);

// Generic over a struct, so that each recorder is compiled into its own loop.
static double Time<T>(T recorder, int sample, int[] medians, ushort[] factors) where T : struct, IRecorder
{
    var start = Stopwatch.GetTimestamp();
    for (var round = sample * Rounds; round < (sample + 1) * Rounds; round++)
    {
        for (var map = 0; map < Maps; map++)
        {
            recorder.Record(map, new TimeSpan((long)medians[map] * factors[(round * (Maps + 1) + map) & 8191] >> 10));
        }
    }
    return Stopwatch.GetElapsedTime(start).TotalNanoseconds / (Rounds * Maps);
}

internal interface IRecorder
{
    void Record(int map, TimeSpan took);
}

internal readonly struct ProbeRecorder(MapHandle[] handles) : IRecorder
{
    public void Record(int map, TimeSpan took) => handles[map].Tick(took);
}

internal readonly struct MetricsRecorder(Histogram<long> histogram, KeyValuePair<string, object?>[] tags) : IRecorder
{
    public void Record(int map, TimeSpan took) => histogram.Record(took.Ticks, tags[map]);
}

/// <summary>One bucket an octave: far coarser than the probe's, which favours the peer.</summary>
internal sealed class Aggregate
{
    private readonly Lock _lock = new();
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
