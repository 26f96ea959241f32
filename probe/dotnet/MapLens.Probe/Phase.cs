using System.Runtime.InteropServices;

namespace MapLens;

/// <summary>
/// A registered name for a part of a map's cost, such as "ai". Use it only with the probe that gave
/// it. The default is no phase.
/// </summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct Phase
{
    private readonly uint _id;
}
