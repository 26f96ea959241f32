using System.Collections.Concurrent;

using MapLens;

using Microsoft.Extensions.Configuration;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Diagnostics.HealthChecks;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;
using Microsoft.Extensions.Options;

using static Claims;

internal static class HostingTests
{
    public static async Task RunAsync(string folder)
    {
        Directory.CreateDirectory(folder);
        await SettingsAreBoundAndWhatServicesRecordAsTheyStopIsKept(folder);
        await AFailedWriteIsLoggedAndDegradesTheHealthCheck(folder);
        await ADisabledProbeIsHealthyAndWritesNothing(folder);
        await AMisspeltSettingIsNamed(folder);
    }

    private static async Task SettingsAreBoundAndWhatServicesRecordAsTheyStopIsKept(string folder)
    {
        var log = new Log();
        using var host = Build(folder, log, "Spool=bound", "Server=world-1", "Can=Evict, Move", "MaxMaps=9");
        await host.StartAsync();
        var options = host.Services.GetRequiredService<IOptions<MapLensOptions>>().Value;
        Check(options is { Can: Steps.Evict | Steps.Move, MaxMaps: 9, World: "from code" });
        Check((await HealthAsync(host)).Status == HealthStatus.Healthy);
        await host.StopAsync();
        Check(host.Services.GetRequiredService<Probe>().GetCostByMap()["saved"].Ticks == 7);
        Check(log.Lines.Contains($"Recording as world-1 to {Path.Join(folder, "bound")}"));
        Check(Directory.GetFiles(Path.Join(folder, "bound")).Length > 0);
    }

    private static async Task AFailedWriteIsLoggedAndDegradesTheHealthCheck(string folder)
    {
        await File.WriteAllTextAsync(Path.Join(folder, "file"), "");
        var log = new Log();
        using var host = Build(folder, log, "Spool=file");
        await host.StartAsync();
        await Task.Delay(5);
        host.Services.GetRequiredService<Probe>().Flush();
        Check(await HealthAsync(host) is { Status: HealthStatus.Degraded, Description: { } why } && why.Contains("cannot write"));
        await host.StopAsync();
        Check(log.Lines.Count(line => line.StartsWith("Telemetry is being lost", StringComparison.Ordinal)) == 1);
    }

    private static async Task ADisabledProbeIsHealthyAndWritesNothing(string folder)
    {
        using var host = Build(folder, new(), "Spool=off", "Enabled=false");
        await host.StartAsync();
        Check((await HealthAsync(host)).Status == HealthStatus.Healthy);
        await host.StopAsync();
        Check(!Directory.Exists(Path.Join(folder, "off")));
    }

    private static async Task AMisspeltSettingIsNamed(string folder)
    {
        using var host = Build(folder, new(), "Spol=typo");
        var start = host.StartAsync();
        await start.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        Check(start.Exception?.Message.Contains("Spol") == true);
    }

    private static IHost Build(string folder, Log log, params string[] settings)
    {
        var builder = Host.CreateEmptyApplicationBuilder(new() { ContentRootPath = folder });
        builder.Configuration.AddCommandLine([.. settings.Select(setting => $"MapLens:{setting}")]);
        builder.Services.AddSingleton<ILogger<Probe>>(log);
        // Added first, so that it stops last.
        builder.Services.AddHostedService<SavesAsItStops>();
        builder.Services.AddMapLens().AddMapLens(options => options.World = "from code");
        return builder.Build();
    }

    private static async Task<HealthReportEntry> HealthAsync(IHost host) =>
        (await host.Services.GetRequiredService<HealthCheckService>().CheckHealthAsync()).Entries["maplens"];

    private sealed class SavesAsItStops(Probe probe) : IHostedService
    {
        public Task StartAsync(CancellationToken cancellationToken) => Task.CompletedTask;

        public Task StopAsync(CancellationToken cancellationToken)
        {
            probe.Register("saved").Work(new(7));
            return Task.CompletedTask;
        }
    }

    private sealed class Log : ILogger<Probe>
    {
        public ConcurrentQueue<string> Lines { get; } = [];

        public IDisposable? BeginScope<TState>(TState state) where TState : notnull => null;

        public bool IsEnabled(LogLevel logLevel) => true;

        void ILogger.Log<TState>(LogLevel level, EventId id, TState state, Exception? error, Func<TState, Exception?, string> format) =>
            Lines.Enqueue(format(state, error));
    }
}
