// GDAL is loaded at run time and called through its C interface, which stays the same from version to version. So one
// build of this module works with the system's GDAL, and with the one that the Python package pyogrio brings.
#pragma once

#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_minixml.h>
#include <cpl_string.h>
#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

// A function that is called and not listed here fails to link. All of them are in GDAL 3.4.
// clang-format off
#define STREW_GDAL_FUNCTIONS(X) \
  X(CPLAtof) X(CPLCalloc) X(CPLDestroyXMLNode) X(CPLError) X(CPLGetConfigOption) X(CPLGetErrorHandlerUserData) \
  X(CPLGetThreadLocalConfigOption) X(CPLGetXMLValue) X(CPLHTTPPushFetchCallback) X(CPLParseXMLFile) \
  X(CPLPopErrorHandler) X(CPLPushErrorHandlerEx) X(CPLSPrintf) X(CPLSetConfigOption) \
  X(CPLSetThreadLocalConfigOption) X(CPLStrdup) X(CPLTestBoolean) X(CSLCount) X(CSLDestroy) X(CSLFetchNameValue) \
  X(CSLFindString) X(GDALAllRegister) X(GDALClose) X(GDALCreate) X(GDALDataTypeIsFloating) \
  X(GDALDatasetCommitTransaction) X(GDALDatasetCreateLayer) X(GDALDatasetExecuteSQL) X(GDALDatasetGetLayer) \
  X(GDALDatasetGetLayerByName) X(GDALDatasetGetLayerCount) X(GDALDatasetReleaseResultSet) \
  X(GDALDatasetStartTransaction) X(GDALFlushCache) X(GDALGetBlockSize) X(GDALGetCacheUsed64) X(GDALGetColorEntry) \
  X(GDALGetColorEntryCount) X(GDALGetDataTypeSizeBits) X(GDALGetDataTypeSizeBytes) X(GDALGetDatasetDriver) \
  X(GDALGetDescription) X(GDALGetDriver) X(GDALGetDriverByName) X(GDALGetDriverCount) X(GDALGetDriverShortName) \
  X(GDALGetFileList) X(GDALGetGeoTransform) X(GDALGetMaskBand) X(GDALGetMaskFlags) X(GDALGetMetadata) \
  X(GDALGetMetadataItem) X(GDALGetRasterBand) X(GDALGetRasterBandXSize) X(GDALGetRasterBandYSize) \
  X(GDALGetRasterColorTable) X(GDALGetRasterCount) X(GDALGetRasterDataType) X(GDALGetRasterNoDataValue) \
  X(GDALGetRasterOffset) X(GDALGetRasterScale) X(GDALGetRasterUnitType) X(GDALGetSpatialRef) X(GDALIdentifyDriverEx) \
  X(GDALOpenEx) X(GDALRasterIO) X(GDALSetGeoTransform) X(GDALSetSpatialRef) X(OCTDestroyCoordinateTransformation) \
  X(OCTNewCoordinateTransformation) X(OCTTransformEx) X(OGR_FD_GetFieldCount) X(OGR_FD_GetFieldDefn) \
  X(OGR_FD_GetFieldIndex) X(OGR_F_Create) X(OGR_F_Destroy) X(OGR_F_GetFID) X(OGR_F_GetFieldAsDouble) \
  X(OGR_F_GetFieldAsInteger) X(OGR_F_GetFieldAsString) X(OGR_F_GetFieldDefnRef) X(OGR_F_GetGeometryRef) \
  X(OGR_F_IsFieldSetAndNotNull) X(OGR_F_SetFID) X(OGR_F_SetFieldDouble) X(OGR_F_SetFieldInteger64) \
  X(OGR_F_SetFieldNull) X(OGR_F_SetFieldString) X(OGR_F_SetGeometry) X(OGR_Fld_Create) X(OGR_Fld_Destroy) \
  X(OGR_Fld_GetNameRef) X(OGR_Fld_GetSubType) X(OGR_Fld_GetType) X(OGR_GT_Flatten) X(OGR_GT_IsCurve) \
  X(OGR_GT_IsSubClassOf) X(OGR_G_AddGeometry) X(OGR_G_AddPoint_2D) X(OGR_G_CloseRings) X(OGR_G_CreateGeometry) \
  X(OGR_G_DestroyGeometry) X(OGR_G_GetGeometryCount) X(OGR_G_GetGeometryRef) X(OGR_G_GetGeometryType) \
  X(OGR_G_GetLinearGeometry) X(OGR_G_GetPointCount) X(OGR_G_GetPoints) X(OGR_G_GetX) X(OGR_G_GetY) \
  X(OGR_G_Intersection) X(OGR_G_IsEmpty) X(OGR_G_MakeValid) X(OGR_G_Segmentize) X(OGR_G_SetPoint) \
  X(OGR_L_CreateFeature) X(OGR_L_CreateField) X(OGR_L_GetFIDColumn) X(OGR_L_GetFeatureCount) X(OGR_L_GetGeomType) \
  X(OGR_L_GetLayerDefn) X(OGR_L_GetName) X(OGR_L_GetNextFeature) X(OGR_L_GetSpatialRef) X(OGR_L_ResetReading) \
  X(OGR_L_SetAttributeFilter) X(OGR_L_TestCapability) X(OSRClone) X(OSRDemoteTo2D) X(OSRExportToWkt) \
  X(OSRExportToWktEx) X(OSRFindMatches) X(OSRFreeSRSArray) X(OSRGetAngularUnits) X(OSRGetAreaOfUse) \
  X(OSRGetAuthorityCode) X(OSRGetAuthorityName) X(OSRGetAxesCount) X(OSRGetAxis) X(OSRGetLinearUnits) X(OSRGetName) \
  X(OSRGetPROJEnableNetwork) X(OSRGetPrimeMeridian) X(OSRGetProjParm) X(OSRGetSemiMajor) X(OSRGetTargetLinearUnits) \
  X(OSRIsCompound) X(OSRIsDerivedGeographic) X(OSRIsGeographic) X(OSRIsLocal) X(OSRIsProjected) X(OSRIsSame) \
  X(OSRNewSpatialReference) X(OSRRelease) X(OSRSetAxisMappingStrategy) X(OSRSetPROJEnableNetwork) \
  X(OSRSetPROJSearchPaths) X(VSIFCloseL) X(VSIFileFromMemBuffer) X(VSIFree) X(VSIGetMemFileBuffer) \
  X(VSIReadDirRecursive) X(VSIStatL) X(VSIUnlink)
// clang-format on

namespace strew::gdal {

// In this namespace, each function's name means a pointer to it.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name.
#define STREW_DECLARE(name) inline decltype(&::name) name = nullptr;
STREW_GDAL_FUNCTIONS(STREW_DECLARE)
#undef STREW_DECLARE

/// The C++ method behind OSRSetFromUserInputEx, which the C interface has only from GDAL 3.10.
inline OGRErr (*set_from_user_input)(OGRSpatialReferenceH crs, const char* text, CSLConstList options) = nullptr;

/// Sets the pointers. Throws std::runtime_error if there is no GDAL.
void load_library();

}  // namespace strew::gdal
