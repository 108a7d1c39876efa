"""Does the work of tools/conda on a machine without micromamba: PLATFORM PREFIX PACKAGE..."""

import asyncio
import os
import sys

import rattler


async def install(platform_name: str, prefix: str, packages: list[str]) -> None:
    platform = rattler.Platform(platform_name) if platform_name else rattler.Platform.current()
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        platforms=[platform, rattler.Platform("noarch")],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, platform=platform, execute_link_scripts=True, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2], sys.argv[3:]))
    # rattler's threads can abort an interpreter that is shutting down.
    os._exit(0)
