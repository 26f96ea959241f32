using System.Diagnostics.Metrics;

namespace MapLens;

/// <summary>Publishes a probe's health, players, loads and costs. It costs nothing until a listener collects.</summary>
internal static class ProbeMeter
{
    internal static Meter Create(Probe probe, string server)
    {
        var meter = new Meter(Probe.MeterName);
        var tag = new KeyValuePair<string, object?>("server", server);

        void Counter(string name, string unit, string description, Func<ProbeHealth, long> read) =>
            meter.CreateObservableCounter(
                $"maplens.probe.{name}", () => new Measurement<long>(read(probe.Health), tag), unit, description);

        void Gauge(string name, string unit, string description, Func<ProbeHealth, long> read) =>
            meter.CreateObservableGauge(
                $"maplens.probe.{name}", () => new Measurement<long>(read(probe.Health), tag), unit, description);

        Gauge("live_maps", "{map}", "Maps registered and not released.", health => health.LiveMaps);
        Gauge("write_failing", "{probe}", "1 while the spool cannot be written.", health => health.WriteError is null ? 0 : 1);
        Counter("frames_written", "{frame}", "Frames that reached the spool.", health => health.FramesWritten);
        Counter("written", "By", "Bytes that reached the spool.", health => health.BytesWritten);
        Counter("dropped_events", "{event}", "Events that did not fit the queue.", health => health.DroppedEvents);
        Counter("dropped_frames", "{frame}", "Frames not written, or deleted uncollected.", health => health.DroppedFrames);
        Counter("refused_maps", "{map}", "Registrations that got a no-op handle.", health => health.RefusedMaps);
        Counter("dropped_time", "ms", "Time that the wall clock stepped back over.", health => (long)health.DroppedTime.TotalMilliseconds);
        meter.CreateObservableGauge(
            "maplens.map.players",
            () => probe.GetPlayersByMap().Select(map => new Measurement<long>(map.Value, tag, new("map", map.Key))),
            "{player}",
            "Players on each occupied map.");
        meter.CreateObservableCounter(
            "maplens.map.cost",
            () => probe.GetCostByMap().Select(map => new Measurement<double>(map.Value.TotalSeconds, tag, new("map", map.Key))),
            "s",
            "The time that each map's ticks and work took.");
        meter.CreateObservableGauge(
            "maplens.loop.load",
            () => probe.GetLoadByLoop().Select(loop => new Measurement<double>(loop.Value, tag, new("loop", loop.Key))),
            "1",
            "The share of its budget that each loop uses.");
        return meter;
    }
}
