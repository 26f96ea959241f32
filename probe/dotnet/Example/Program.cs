// Two processes in the shape of Athena.NET, with simulated players and costs.
// Usage: Example world [--MapLens:Spool=FOLDER]     two partitions in a Generic Host
//        Example gateway FOLDER                     a gateway, with the plain package

using Example;

using MapLens;

using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;

if (args is ["gateway", var spool])
{
    using var probe = Probe.Start(new() { Spool = spool, Server = "gateway", OwnsPresence = false });
    await Gateway.RunAsync(probe);
    return;
}

var builder = Host.CreateApplicationBuilder(args[1..]);
builder.Services.AddMapLens(options => (options.Server, options.Preset) = ("world", "athena-net"));
builder.Services.AddHostedService<World>();
await builder.Build().RunAsync();
