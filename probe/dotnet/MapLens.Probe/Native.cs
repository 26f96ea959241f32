using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: DisableRuntimeMarshalling]
[module: SkipLocalsInit]

namespace MapLens;

/// <summary>maplens.h, as C# sees it.</summary>
internal static unsafe partial class Native
{
    internal const string Library = "maplens_ffi";
    internal const uint AbiVersion = 1;
    internal const uint ConfigNoPresence = 1;
    internal const uint MapInstance = 1;
    internal const uint MapBoss = 2;
    internal const uint StepNone = 0x8000_0000;

    [StructLayout(LayoutKind.Sequential)]
    internal struct Config
    {
        public nuint Size;
        public byte* Spool, Server, World, PlayerKey;
        public ulong MaxSpoolBytes;
        public uint FlushIntervalMs, MaxMaps, QueueCapacity, Flags;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Health
    {
        public long LiveMaps, FramesWritten, BytesWritten;
        public long DroppedEvents, DroppedFrames, RefusedMaps, DroppedClockMs;
        public fixed byte WriteError[512];
    }

    /// <summary>A negative amount is taken as zero.</summary>
    internal static ulong Unsigned(long amount) => (ulong)Math.Max(amount, 0);

    internal static ulong Nanoseconds(TimeSpan span) =>
        (ulong)span.Ticks <= ulong.MaxValue / 100 ? (ulong)span.Ticks * 100 : span.Ticks < 0 ? 0 : ulong.MaxValue;

    [LibraryImport(Library)]
    internal static partial uint maplens_abi_version();

    [LibraryImport(Library)]
    internal static partial nint maplens_start(in Config config, byte* error, nuint errorSize);

    [LibraryImport(Library)]
    internal static partial void maplens_flush(nint probe);

    [LibraryImport(Library)]
    internal static partial void maplens_shutdown(nint probe);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial void maplens_set_content_version(nint probe, string version);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial MapHandle maplens_register(nint probe, string name, uint flags);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial nint maplens_register_loop(nint probe, string name, ulong budgetNs, uint threads);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial Phase maplens_register_phase(nint probe, string name);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial void maplens_declare_host(nint probe, string? preset, uint can, uint bossTimersSurvive);

    [LibraryImport(Library)]
    internal static partial void maplens_declare_timeouts(nint probe, long evictMobsAfterMs, long unloadAfterMs);

    [LibraryImport(Library)]
    internal static partial void maplens_release(MapHandle map);

    [LibraryImport(Library)]
    internal static partial void maplens_reconcile(MapHandle map, ReadOnlySpan<long> players, nuint count);

    [LibraryImport(Library)]
    internal static partial void maplens_reconcile_text(MapHandle map, byte** players, nuint count);

    [LibraryImport(Library)]
    internal static partial void maplens_get_health(nint probe, out Health health, nuint size);

    [LibraryImport(Library)]
    internal static partial void maplens_each_occupied_map(nint probe, delegate* unmanaged<nint, byte*, ulong, void> visit, nint context);

    [LibraryImport(Library)]
    internal static partial void maplens_each_map_cost(nint probe, delegate* unmanaged<nint, byte*, ulong, void> visit, nint context);

    [LibraryImport(Library)]
    internal static partial void maplens_each_loop_load(nint probe, delegate* unmanaged<nint, byte*, double, void> visit, nint context);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial void maplens_enter_text(MapHandle map, string player);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial void maplens_leave_text(MapHandle map, string player);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial void maplens_set_idle_text(nint probe, string player, [MarshalAs(UnmanagedType.U1)] bool idle);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial void maplens_set_ignored_text(nint probe, string player, [MarshalAs(UnmanagedType.U1)] bool ignored);
}
