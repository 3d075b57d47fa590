#include "diagnose/macos/macos_refusals.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/macho/quarantine.h"
#include "simulate/dyld/dyld_system.h"

namespace stackmend {
namespace {

void describe_quarantine(LoadCause& cause, const DyldSystem& dyld) {
  const Strings paths = dyld.quarantined_files();
  Finding& finding = cause.finding;
  Strings names;
  LiftQuarantine lift;
  for (const std::string& path : paths) {
    names.emplace_back(file_name(path));
    const QuarantineMark mark = find_quarantine_mark(dyld.machine().files, path).value_or(QuarantineMark());
    lift.files.push_back({path, mark.apple_double});
    finding.evidence.push_back(
        {.text = compose("has the mark {}{}{}", k_quarantine_attribute,
                         mark.agent().empty() ? "" : ", from " + mark.agent(),
                         mark.apple_double.empty() ? "" : ", kept in " + mark.apple_double),
         .path = path});
  }
  constexpr size_t k_names_shown = 6;
  cause.key = "quarantine";
  cause.symptom.clear();
  finding.subject = list_some(names, k_names_shown);
  finding.summary = compose("macOS refuses {}: {} in quarantine, and not signed by a developer",
                            finding.subject, paths.size() == 1 ? "it is" : "they are");
  finding.effect = "loading fails with \"library load disallowed by system policy\", one file at a time";
  finding.remedies = {
      {compose("if you trust where {} came from, lift the quarantine", paths.size() == 1 ? "it" : "they"),
       false,
       {lift}}};
}

void describe_bad_signature(LoadCause& cause, const std::string& problem, const LoadContext& context) {
  cause.finding.summary = compose("{} {}, and arm64 macOS runs no code without a valid signature",
                                  context.describe(cause.path), problem);
  if (cause.provider != nullptr)
    cause.finding.remedies.push_back(context.advisor->reinstall(*cause.provider));
  cause.finding.remedies.push_back({"sign it yourself, if you trust it",
                                    false,
                                    {ManualCommand{{"codesign", "--force", "--sign", "-", cause.path}}}});
}

void describe_newer_os(LoadCause& cause, const MachOImage& image, const DyldSystem& dyld,
                       const LoadContext& context) {
  const std::string here = "macOS " + version_text(dyld.os_version());
  Finding& finding = cause.finding;
  finding.code = Code::os_too_old;
  finding.confidence = Confidence::likely;
  finding.summary = compose("{} is built for macOS {} and later, and this is {}",
                            context.describe(cause.path), version_text(image.minimum_os), here);
  finding.evidence.push_back(
      {.text = "loads only if it happens to use nothing that is newer", .path = cause.path});
  if (cause.provider != nullptr)
    finding.remedies.push_back(context.advisor->downgrade(*cause.provider, "one that is built for " + here));
  finding.remedies.push_back({compose("use a build for {}, or update macOS", here)});
}

}  // namespace

LoadCause describe_macos_refusal(const LoadFault& fault, const LoadContext& context) {
  const auto& dyld = static_cast<const DyldSystem&>(context.system);
  const LibraryFile& file = *fault.provider.file;
  const MachOImage& image = as_macho(*file.library).image();
  const Refusal refusal = dyld.refusal_of(file);
  LoadCause cause;
  cause.path = file.path;
  cause.provider = context.owner_of(file.path);
  cause.key = compose("refused {} {}", static_cast<int>(refusal),
                      cause.provider != nullptr ? cause.provider->key : parent_path(file.path));
  cause.symptom = fault.name;
  Finding& finding = cause.finding = {.code = Code::blocked_by_os, .subject = fault.name};
  switch (refusal) {
    case Refusal::quarantined:
      cause.provider = nullptr;
      describe_quarantine(cause, dyld);
      break;
    case Refusal::not_signed:
      describe_bad_signature(cause, "is not signed", context);
      break;
    case Refusal::changed_after_signing:
      describe_bad_signature(cause, "was changed after it was signed", context);
      break;
    case Refusal::other_signer:
      cause.key = "library validation";
      finding.summary = compose("{} takes only libraries that its own developer has signed, and {} is none",
                                file_name(dyld.program()->file().path), context.describe(file.path));
      finding.evidence.push_back(
          {.text = "has the hardened runtime, with library validation", .path = dyld.program()->file().path});
      finding.remedies = {
          {"use a build of the program that allows other libraries, such as Homebrew's or conda-forge's"}};
      break;
    case Refusal::duplicate_rpath:
      finding.confidence = Confidence::likely;
      finding.summary = compose("{} has the LC_RPATH {} twice, which macOS refuses from 15.4 on",
                                context.describe(file.path), duplicate_rpath_of(image));
      if (cause.provider != nullptr)
        finding.remedies.push_back(
            context.advisor->upgrade(*cause.provider, "upgrade " + cause.provider->name));
      finding.remedies.push_back({"take one of them out, and sign the file again",
                                  false,
                                  {ManualCommand{{"install_name_tool", "-delete_rpath",
                                                  std::string(duplicate_rpath_of(image)), file.path}},
                                   ManualCommand{{"codesign", "--force", "--sign", "-", file.path}}}});
      break;
    case Refusal::may_need_newer_os:
      describe_newer_os(cause, image, dyld, context);
      finding.confidence = Confidence::possible;
      finding.evidence.push_back({"its wheel is tagged for this macOS, so it may well work"});
      break;
    case Refusal::needs_newer_os:
    case Refusal::none:
      describe_newer_os(cause, image, dyld, context);
      break;
  }
  if (finding.evidence.empty()) finding.evidence.push_back({.text = "the file", .path = file.path});
  return cause;
}

}  // namespace stackmend
