#pragma once

#include "base/file_view.h"
#include "base/os.h"

namespace stackmend {

// The system whose files a view holds, by its landmarks; Linux where there are none.
Os probe_os(const FileView& files);

}  // namespace stackmend
