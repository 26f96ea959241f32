using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

namespace MapLens;

/// <summary>Finds the native library, and starts a probe in it.</summary>
internal static unsafe class Launcher
{
    private static int s_warned;

    /// <summary>Gives zero if the library cannot be used.</summary>
    internal static nint Start(ProbeOptions options)
    {
        var config = new Native.maplens_config
        {
            size = (nuint)sizeof(Native.maplens_config),
            max_spool_bytes = Positive(options.MaxSpoolBytes, long.MaxValue, nameof(options.MaxSpoolBytes)),
            flush_interval_ms = (uint)Positive(
                (long?)options.FlushInterval?.TotalMilliseconds, uint.MaxValue, nameof(options.FlushInterval)),
            max_maps = (uint)Positive(options.MaxMaps, int.MaxValue, nameof(options.MaxMaps)),
            queue_capacity = (uint)Positive(options.QueueCapacity, int.MaxValue, nameof(options.QueueCapacity)),
            stall_after_ms = Positive((long?)options.StallAfter?.TotalMilliseconds, long.MaxValue, nameof(options.StallAfter)),
            flags = (options.OwnsPresence ? 0 : Native.MAPLENS_CONFIG_NO_PRESENCE)
                | (options.ProcessPerMap ? Native.MAPLENS_CONFIG_PROCESS_PER_MAP : 0),
        };
        if (LibraryFault() is { } fault)
        {
            if (Interlocked.Exchange(ref s_warned, 1) == 0)
            {
                (options.OnWarning ?? Console.Error.WriteLine)($"maplens probe: recording nothing, because {fault}");
            }
            return 0;
        }

        try
        {
            config.spool = Utf8StringMarshaller.ConvertToUnmanaged(options.Spool);
            config.server = Utf8StringMarshaller.ConvertToUnmanaged(options.Server);
            config.world = Utf8StringMarshaller.ConvertToUnmanaged(options.World);
            config.player_key = Utf8StringMarshaller.ConvertToUnmanaged(options.PlayerKey);
            const int ErrorSize = 512;
            var error = stackalloc byte[ErrorSize];
            var probe = Native.maplens_start(config, error, ErrorSize);
            if (probe == 0) throw new ArgumentException(Utf8StringMarshaller.ConvertToManaged(error), nameof(options));
            Native.maplens_declare_host(probe, options.Preset, Flags(options.Can), Flags(options.BossTimersSurvive));
            if (options.EvictMobsAfter is not null || options.UnloadAfter is not null)
            {
                Native.maplens_declare_timeouts(probe, Millis(options.EvictMobsAfter), Millis(options.UnloadAfter));
            }
            return probe;
        }
        finally
        {
            Utf8StringMarshaller.Free(config.spool);
            Utf8StringMarshaller.Free(config.server);
            Utf8StringMarshaller.Free(config.world);
            Utf8StringMarshaller.Free(config.player_key);
        }
    }

    /// <summary>The library takes a negative time for never.</summary>
    private static long Millis(TimeSpan? time) => (long)(time ?? Timeout.InfiniteTimeSpan).TotalMilliseconds;

    private static uint Flags(Steps? steps) => steps switch
    {
        null => 0,
        Steps.None => Native.MAPLENS_STEP_NONE,
        _ => (uint)steps,
    };

    /// <summary>Zero asks the library for its default, so only null may become zero.</summary>
    internal static ulong Positive(long? value, long most, string name)
    {
        if (value is not { } given) return 0;
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(given, name);
        return (ulong)Math.Min(given, most);
    }

    private static string? LibraryFault()
    {
        try
        {
            var version = Native.maplens_abi_version();
            if (version != Native.MAPLENS_ABI_VERSION)
            {
                return $"{Native.Library} has interface version {version}, and this package needs {Native.MAPLENS_ABI_VERSION}.";
            }
            return Hooks.Missing is { } name ? $"{Native.Library} lacks {name}." : null;
        }
        catch (Exception error) when (
            error is DllNotFoundException or BadImageFormatException or EntryPointNotFoundException)
        {
            return $"the native library {Native.Library} cannot be loaded for {RuntimeInformation.RuntimeIdentifier}. {error.Message}";
        }
    }
}
