#!/bin/sh
# Installs plotcheck for this user, on macOS or Linux, and leaves an icon that opens the app. It needs no Python.
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
home="$HOME/.ficclaim"

uv=$(command -v uv || echo "$home/uv/uv")
if [ ! -x "$uv" ]; then
  script=$(curl -LsSf https://astral.sh/uv/install.sh)
  printf '%s\n' "$script" | UV_UNMANAGED_INSTALL="$home/uv" sh
fi

# PyTorch's build for the CPU is gigabytes smaller. Set UV_TORCH_BACKEND=auto to use a graphics card.
backend=${UV_TORCH_BACKEND-cpu}
unset UV_TORCH_BACKEND
cd "$project"
"$uv" venv --quiet --clear --no-project --python ">=3.11,<3.15" "$home/env"
"$uv" pip install --python "$home/env" ${backend:+--torch-backend "$backend"} --refresh-package ficclaim -c constraints.txt .

mkdir -p "$HOME/.local/bin"
ln -sf "$home/env/bin/plotcheck" "$HOME/.local/bin/plotcheck"

# It returns at once, so that a second click on the icon opens the page again.
write_launcher() {
  cat >"$1" <<'END'
#!/bin/sh
nohup "$HOME/.ficclaim/env/bin/plotcheck" --app "$@" >>"$HOME/.ficclaim/app.log" 2>&1 &
END
  chmod +x "$1"
}

if [ "$(uname)" = Darwin ]; then
  bundle="$HOME/Applications/plotcheck.app/Contents"
  mkdir -p "$bundle/MacOS" "$bundle/Resources"
  write_launcher "$bundle/MacOS/plotcheck"
  "$home/env/bin/python" -c "import sys, PIL.Image; PIL.Image.open('install/icon.png').save(sys.argv[1])" "$bundle/Resources/icon.icns"
  cat >"$bundle/Info.plist" <<'END'
<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>CFBundleName</key><string>plotcheck</string>
  <key>CFBundleIdentifier</key><string>ficclaim.plotcheck</string>
  <key>CFBundlePackageType</key><string>APPL</string>
  <key>CFBundleExecutable</key><string>plotcheck</string>
  <key>CFBundleIconFile</key><string>icon</string>
  <key>LSArchitecturePriority</key><array><string>arm64</string></array>
  <key>LSUIElement</key><true/>
</dict></plist>
END
  echo "Done. Open plotcheck from Spotlight, or from the Applications folder in your home folder."
else
  menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
  mkdir -p "$menu"
  write_launcher "$home/launch"
  cp install/icon.png "$home/icon.png"
  cat >"$menu/plotcheck.desktop" <<END
[Desktop Entry]
Type=Application
Name=plotcheck
Comment=Find the places where a manuscript contradicts itself
Exec="$home/launch"
Icon=$home/icon.png
Categories=Office;
END
  echo "Done. Open plotcheck from your applications menu, or run: $HOME/.local/bin/plotcheck --app"
fi
