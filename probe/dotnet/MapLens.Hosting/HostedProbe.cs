using Microsoft.Extensions.Diagnostics.HealthChecks;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;
using Microsoft.Extensions.Options;

namespace MapLens;

/// <summary>Ties a probe's life to its host's, and reports its troubles.</summary>
internal sealed partial class HostedProbe : BackgroundService, IHostedLifecycleService, IHealthCheck
{
    /// <summary>A loss keeps the health check degraded for this long, so that a poller sees it.</summary>
    private static readonly TimeSpan s_lossShownFor = TimeSpan.FromMinutes(5);

    private readonly MapLensOptions _options;
    private readonly ILogger<Probe> _logger;
    private readonly object _lock = new();
    private ProbeHealth _lastSeen;
    private long? _lastLossMs;

    public HostedProbe(IOptions<MapLensOptions> options, IHostEnvironment environment, ILogger<Probe> logger)
    {
        (_options, _logger) = (options.Value, logger);
        Probe = _options.Enabled ? Start(environment) : Probe.Disabled;
    }

    public Probe Probe { get; }

    // Never unhealthy: lost telemetry is no reason to restart a game server.
    public Task<HealthCheckResult> CheckHealthAsync(HealthCheckContext context, CancellationToken cancellationToken = default) =>
        Task.FromResult(Examine() is { } trouble ? HealthCheckResult.Degraded(trouble) : HealthCheckResult.Healthy());

    public Task StartingAsync(CancellationToken cancellationToken) => Task.CompletedTask;

    public Task StartedAsync(CancellationToken cancellationToken) => Task.CompletedTask;

    public Task StoppingAsync(CancellationToken cancellationToken) => Task.CompletedTask;

    // This runs after every service has stopped, so what they record on the way out is kept.
    public Task StoppedAsync(CancellationToken cancellationToken)
    {
        Probe.Dispose();
        Examine();
        return Task.CompletedTask;
    }

    public override void Dispose()
    {
        base.Dispose();
        Probe.Dispose();
    }

    protected override async Task ExecuteAsync(CancellationToken stoppingToken)
    {
        using var timer = new PeriodicTimer(TimeSpan.FromSeconds(10));
        while (await timer.WaitForNextTickAsync(stoppingToken)) Examine();
    }

    private Probe Start(IHostEnvironment environment)
    {
        var server = _options.Server ?? environment.ApplicationName;
        var spool = Path.Combine(environment.ContentRootPath, _options.Spool);
        var probe = Probe.Start(new()
        {
            Spool = spool,
            Server = server,
            World = _options.World,
            PlayerKey = _options.PlayerKey,
            OwnsPresence = _options.OwnsPresence,
            ProcessPerMap = _options.ProcessPerMap,
            Preset = _options.Preset,
            Can = _options.Can,
            BossTimersSurvive = _options.BossTimersSurvive,
            EvictMobsAfter = _options.EvictMobsAfter,
            UnloadAfter = _options.UnloadAfter,
            FlushInterval = _options.FlushInterval,
            StallAfter = _options.StallAfter,
            MaxSpoolBytes = _options.MaxSpoolBytes,
            MaxMaps = _options.MaxMaps,
            QueueCapacity = _options.QueueCapacity,
            OnWarning = LogWarning,
        });
        if (_options.ContentVersion is { } version) probe.SetContentVersion(version);
        if (probe.IsEnabled) LogStarted(server, spool);
        return probe;
    }

    /// <summary>Logs what has changed, and says what is wrong, if anything is.</summary>
    private string? Examine()
    {
        if (!Probe.IsEnabled) return _options.Enabled ? "The native library could not be loaded, so nothing is recorded." : null;
        lock (_lock)
        {
            var (before, now) = (_lastSeen, Probe.Health);
            _lastSeen = now;
            if (now.WriteError != before.WriteError)
            {
                if (now.WriteError is { } error) LogWriteError(error);
                else LogWritingAgain();
            }
            // While writes fail every frame is lost, and that has been said.
            if (Losses(now) != Losses(before))
            {
                _lastLossMs = Environment.TickCount64;
                if (now.WriteError is null) LogWarning(Losses(now));
            }
            var isRecent = Environment.TickCount64 - _lastLossMs < s_lossShownFor.TotalMilliseconds;
            return now.WriteError ?? (isRecent ? Losses(now) : null);
        }
    }

    private static string Losses(ProbeHealth health) =>
        $"Since its start the probe has dropped {health.DroppedEvents} events and {health.DroppedFrames} frames, and refused {health.RefusedMaps} registrations.";

    [LoggerMessage(LogLevel.Information, "Recording as {Server} to {Spool}")]
    private partial void LogStarted(string server, string spool);

    [LoggerMessage(LogLevel.Warning, "{Warning}")]
    private partial void LogWarning(string warning);

    [LoggerMessage(LogLevel.Warning, "Telemetry is being lost: {Error}. The probe will keep trying.")]
    private partial void LogWriteError(string error);

    [LoggerMessage(LogLevel.Information, "The spool can be written again.")]
    private partial void LogWritingAgain();
}
