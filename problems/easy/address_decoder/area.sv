// Matches the regions as bit patterns. Each base has few ones, and the offset matters only inside
// a region, so the subtractor shrinks to a gate or two on a few bits.
module address_decoder (
  input  logic        valid,
  input  logic [15:0] address,
  output logic [5:0]  select,
  output logic        unmapped,
  output logic [14:0] offset
);
  logic [15:0] a;
  logic        low, high, bottom, top, first, last, page, borrow;

  // `bottom` and `top` are the outer quarters of a half, and `first` and `last` those of 8 KiB.
  assign a      = address;
  assign low    = valid && !a[15];
  assign high   = valid && a[15];
  assign bottom = !(a[14] || a[13]);
  assign top    = a[14] && a[13];
  assign first  = !(a[12] || a[11]);
  assign last   = a[12] && a[11];
  assign page   = high && bottom && first && !(a[10] || a[9] || a[8]);
  assign borrow = page && !a[6];

  assign select[0] = low && bottom && !last;
  assign select[1] = low && !bottom;
  assign select[2] = borrow && !a[7];
  assign select[3] = page && !select[2];
  assign select[4] = high && !a[14] && (bottom && last && a[10] || a[13] && first);
  assign select[5] = high && top && a[12] && !(&a[11:8]);
  assign unmapped  = valid && !(select[0] || select[1] || page || select[4] || select[5]);

  assign offset[14]  = top && !a[15];
  assign offset[13]  = a[14] && !a[13];
  assign offset[12]  = a[12] && !high;
  assign offset[11]  = a[11] ^ (select[4] && a[10]);
  assign offset[10]  = a[10] ^ select[4];
  assign offset[9:8] = a[9:8];
  assign offset[7]   = a[7] && !borrow;
  assign offset[6]   = a[6] ^ select[3];
  assign offset[5:0] = a[5:0];
endmodule
