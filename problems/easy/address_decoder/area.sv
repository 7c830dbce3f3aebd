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
  logic        page, in4;
  assign a = address;
  assign page = valid && a[15:8] == 8'h80;
  assign select[0] = valid && a[15:13] == 3'd0 && !(&a[12:11]);
  assign select[1] = valid && !a[15] && |a[14:13];
  assign select[2] = page && a[7:6] == 2'd0;
  assign select[3] = page && a[7:6] != 2'd0;
  assign in4 = valid && a[15:14] == 2'b10 && (a[13] ? a[12:11] == 2'd0 : &a[12:10]);
  assign select[4] = in4;
  assign select[5] = valid && &a[15:12] && !(&a[11:8]);
  assign unmapped = valid && !(page || select[0] || select[1] || in4 || select[5]);

  assign offset[14] = !a[15] && &a[14:13];
  assign offset[13] = a[14] && !a[13];
  assign offset[12] = a[12] && !a[15];
  assign offset[11] = a[11] ^ (in4 && a[10]);
  assign offset[10] = a[10] ^ in4;
  assign offset[9:8] = a[9:8];
  assign offset[7] = a[7] && (a[6] || !a[15] || |a[13:12]);
  assign offset[6] = a[6] ^ select[3];
  assign offset[5:0] = a[5:0];
endmodule
