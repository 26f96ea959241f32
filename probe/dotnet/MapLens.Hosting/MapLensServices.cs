using MapLens;

using Microsoft.Extensions.DependencyInjection.Extensions;
using Microsoft.Extensions.Hosting;

namespace Microsoft.Extensions.DependencyInjection;

/// <summary>Adds maplens to a Generic Host.</summary>
public static class MapLensServices
{
    /// <summary>
    /// Makes a <see cref="Probe"/> available for injection. It starts with the host, takes its settings
    /// from the "MapLens" section, logs its troubles, has the health check "maplens", and is flushed
    /// when the host stops.
    /// </summary>
    /// <param name="services">The host's services.</param>
    /// <param name="configure">Overrides the configuration.</param>
    public static IServiceCollection AddMapLens(this IServiceCollection services, Action<MapLensOptions>? configure = null)
    {
        if (configure is not null) services.PostConfigure(configure);
        if (services.Any(service => service.ServiceType == typeof(HostedProbe))) return services;

        services.AddOptions<MapLensOptions>()
            .BindConfiguration(MapLensOptions.Section, binder => binder.ErrorOnUnknownConfiguration = true);
        services.AddSingleton<HostedProbe>();
        services.TryAddSingleton(provider => provider.GetRequiredService<HostedProbe>().Probe);
        services.AddSingleton<IHostedService>(provider => provider.GetRequiredService<HostedProbe>());
        services.AddHealthChecks().AddCheck<HostedProbe>("maplens");
        return services;
    }
}
