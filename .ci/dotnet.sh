# shellcheck shell=bash
# Source this to put a .NET SDK, with the Generic Host, on PATH: that of MAPLENS_DOTNET, or else 8.
# It is installed from conda-forge on first use.

maplens_dotnet=${XDG_CACHE_HOME:-$HOME/.cache}/maplens/dotnet-${MAPLENS_DOTNET:-8}
if [ ! -e "$maplens_dotnet/.installed" ] ||
    [ ! -d "$maplens_dotnet/lib/dotnet/shared/Microsoft.AspNetCore.App" ]; then
    # An install that was cut short leaves a folder that micromamba will not use.
    rm -rf "$maplens_dotnet"
    micromamba create --yes --quiet --prefix "$maplens_dotnet" --override-channels \
        --channel conda-forge dotnet-{sdk,aspnetcore}="${MAPLENS_DOTNET:-8}" >&2 || return
    touch "$maplens_dotnet/.installed"
fi

export DOTNET_ROOT=$maplens_dotnet/lib/dotnet
export PATH=$DOTNET_ROOT:$PATH
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
# A new machine may have no ICU, and no build server should outlive a check.
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export MSBUILDDISABLENODEREUSE=1 DOTNET_CLI_USE_MSBUILD_SERVER=0 UseSharedCompilation=false
unset maplens_dotnet
