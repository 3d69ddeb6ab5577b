# Installs plotcheck for this user, on Windows, and leaves icons that open the app. It needs no Python.
$ErrorActionPreference = "Stop"
Set-Location -LiteralPath (Split-Path $PSScriptRoot)
# One of PyTorch's paths would be too long for Windows anywhere much deeper.
$folder = Join-Path $env:USERPROFILE ".ficclaim"

function Assert-Success {
    if ($LASTEXITCODE) { throw "plotcheck was not installed. The lines above say why." }
}

$uv = (Get-Command uv -ErrorAction SilentlyContinue).Source
if (-not $uv) { $uv = "$folder\uv\uv.exe" }
if (-not (Test-Path -LiteralPath $uv)) {
    $env:UV_UNMANAGED_INSTALL = "$folder\uv"
    powershell -NoProfile -ExecutionPolicy Bypass -Command "Invoke-RestMethod https://astral.sh/uv/install.ps1 | Invoke-Expression"
    Assert-Success
}

& $uv venv --quiet --clear --no-project --python ">=3.11, <3.15" "$folder\env"
Assert-Success
& $uv pip install --python "$folder\env" --refresh-package ficclaim -c constraints.txt .
Assert-Success
& "$folder\env\Scripts\python.exe" -c "import sys, PIL.Image; PIL.Image.open('install/icon.png').save(sys.argv[1])" "$folder\icon.ico"
Assert-Success

foreach ($place in "Desktop", "Programs") {
    $shortcut = (New-Object -ComObject WScript.Shell).CreateShortcut((Join-Path ([Environment]::GetFolderPath($place)) "plotcheck.lnk"))
    $shortcut.TargetPath = "$folder\env\Scripts\plotcheck.exe"
    $shortcut.Arguments = "--app"
    $shortcut.WorkingDirectory = $env:USERPROFILE
    $shortcut.IconLocation = "$folder\icon.ico"
    $shortcut.WindowStyle = 7  # minimised
    $shortcut.Save()
}
Write-Host "Done. Open plotcheck from your desktop or the Start menu."
