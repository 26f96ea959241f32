using System.Runtime.InteropServices;

namespace MapLens;

internal static unsafe partial class Native
{
    internal const uint KeeperActive = 1;
    internal const uint TaskDone = 0, TaskRefused = 1, TaskFailed = 2;
    internal const uint EntryReady = 1, EntryWait = 2, EntryLoad = 3;

    [StructLayout(LayoutKind.Sequential)]
    internal struct KeeperConfig
    {
        public nuint Size;
        public byte* Policy, State;
        public BossStorage* BossStorage;
        public uint MaxLoaded, MaxPlayers, LoadTimeoutMs, Flags;
        public byte* FormerState;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Ticket
    {
        public MapHandle Map;
        public ulong Tag, Number;
        public KeeperAction Action;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Status
    {
        public long ManagedMaps, LoadedMaps, UnsavedKills;
        public fixed byte PolicyVersion[32];
        public fixed byte Problem[512];
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Deadline
    {
        public long Spawn, RespawnAtMs;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct BossStorage
    {
        public nint Context;
        public delegate* unmanaged<nint, byte*, delegate* unmanaged<nint, Deadline, void>, nint, byte> Load;
        public delegate* unmanaged<nint, byte*, Deadline*, nuint, byte> Save;
    }

    [LibraryImport(Library)]
    internal static partial nint maplens_keeper_start(nint probe, in KeeperConfig config, byte* error, nuint errorSize);

    [LibraryImport(Library)]
    [return: MarshalAs(UnmanagedType.U1)]
    internal static partial bool maplens_keeper_manage(nint keeper, MapHandle map, ulong tag, Residency state);

    [LibraryImport(Library)]
    [return: MarshalAs(UnmanagedType.U1)]
    internal static partial bool maplens_keeper_next_due(nint keeper, out Ticket task);

    [LibraryImport(Library)]
    [return: MarshalAs(UnmanagedType.U1)]
    internal static partial bool maplens_keeper_finish(nint keeper, in Ticket task, uint outcome);

    [LibraryImport(Library)]
    [return: MarshalAs(UnmanagedType.U1)]
    internal static partial bool maplens_keeper_hold(nint keeper, MapHandle map);

    [LibraryImport(Library)]
    internal static partial uint maplens_keeper_ensure_loaded(nint keeper, MapHandle map, out Ticket load);

    [LibraryImport(Library)]
    internal static partial void maplens_keeper_let_go(nint keeper, MapHandle map);

    [LibraryImport(Library)]
    internal static partial long maplens_keeper_boss_killed(nint keeper, MapHandle map, long spawn, long respawnAtMs);

    [LibraryImport(Library)]
    internal static partial void maplens_keeper_boss_spawned(nint keeper, MapHandle map, long spawn);

    [LibraryImport(Library)]
    internal static partial long maplens_keeper_boss_deadline(nint keeper, long spawn, ulong longestRespawnMs);

    [LibraryImport(Library)]
    [return: MarshalAs(UnmanagedType.U1)]
    internal static partial bool maplens_keeper_sync_bosses(nint keeper);

    [LibraryImport(Library)]
    internal static partial void maplens_keeper_reload_policy(nint keeper);

    [LibraryImport(Library)]
    internal static partial void maplens_keeper_get_status(nint keeper, out Status status, nuint size);

    [LibraryImport(Library)]
    internal static partial void maplens_keeper_shutdown(nint keeper);
}
