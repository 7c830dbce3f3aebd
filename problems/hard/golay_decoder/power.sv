// Errors in the check bits alone, or in one data bit, are read off the syndrome. Only for others do
// latches open, at mid-cycle, and pass it to a search of all the guesses. The path is long.
module golay_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [23:0] word,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [11:0] data,
  output logic [2:0]  errors
);
  // The matrix is symmetric and its own inverse. The row of data bit 0 comes last.
  localparam logic [143:0] Rows = {
    12'hdc5, 12'hb8b, 12'h717, 12'he2d, 12'hc5b, 12'h8b7,
    12'h16f, 12'h2dd, 12'h5b9, 12'hb71, 12'h6e3, 12'hffe
  };

  // The product with the matrix, which is symmetric and its own inverse. Its rows share the partial
  // sums `s`, which halves the XORs.
  function automatic logic [11:0] checks(input logic [11:0] d);
    logic [16:0] s;
    s[0]  = d[0] ^ d[10];
    s[1]  = d[1] ^ d[7];
    s[2]  = d[3] ^ d[11];
    s[3]  = d[4] ^ d[5];
    s[4]  = d[2] ^ d[6];
    s[5]  = d[8] ^ d[9];
    s[6]  = d[1] ^ s[0];
    s[7]  = d[3] ^ d[7];
    s[8]  = d[0] ^ s[3];
    s[9]  = d[8] ^ s[0];
    s[10] = d[11] ^ s[8];
    s[11] = d[4] ^ s[6];
    s[12] = d[9] ^ s[0];
    s[13] = s[2] ^ s[5];
    s[14] = s[1] ^ s[13];
    s[15] = d[5] ^ s[12];
    s[16] = d[0] ^ s[4];

    checks[0]  = d[10] ^ s[3] ^ s[4] ^ s[14];
    checks[1]  = d[6] ^ s[1] ^ s[15];
    checks[2]  = d[6] ^ s[5] ^ s[10];
    checks[3]  = s[3] ^ s[7] ^ s[9];
    checks[4]  = d[4] ^ d[9] ^ s[7] ^ s[16];
    checks[5]  = d[1] ^ d[3] ^ d[5] ^ d[8] ^ s[16];
    checks[6]  = d[2] ^ s[1] ^ s[10];
    checks[7]  = d[6] ^ s[2] ^ s[11];
    checks[8]  = d[2] ^ s[2] ^ s[15];
    checks[9]  = d[2] ^ s[5] ^ s[11];
    checks[10] = d[0] ^ s[14];
    checks[11] = d[7] ^ d[11] ^ s[4] ^ s[9];
  endfunction

  // Counts in unary: bit k says "more than k".
  function automatic logic [3:0] tally(input logic [11:0] bits);
    logic [3:0] m, n;
    {m, n} = 8'd0;
    for (int i = 0; i < 6; i++) m = m | {m[2:0], 1'b1} & {4{bits[i]}};
    for (int i = 6; i < 12; i++) n = n | {n[2:0], 1'b1} & {4{bits[i]}};
    tally = m | n | {4{n[0]}} & m << 1 | {4{n[1]}} & m << 2 | {4{n[2]}} & m << 3;
  endfunction

  logic [23:0] held;
  logic [11:0] syndrome, lone, syndrome_l;
  logic [3:0]  direct;
  logic        hard, open;

  assign held     = in_valid ? word : 24'd0;
  assign syndrome = checks(held[23:12]) ^ held[11:0];
  assign direct   = tally(syndrome);
  for (genvar i = 0; i < 12; i++) assign lone[i] = syndrome == Rows[12*i+:12];

  // The latches' enable must not depend on anything that changes while the clock is low.
  assign hard = direct[3] && lone == 12'd0;
  assign open = !clk && hard;
  always_latch if (open) syndrome_l = syndrome;

  // Of three errors, at most one is in the data half or at most one is in the check half.
  logic [11:0] mirrored, in_data, in_checks, row, flips;
  logic [3:0]  count;
  logic        all_in_data, odd;

  assign mirrored = checks(syndrome_l);
  assign odd      = ^syndrome_l;

  always @* begin
    row = 12'd0;
    for (int i = 0; i < 12; i++) begin
      count        = tally(syndrome_l ^ Rows[12*i+:12]);
      in_data[i]   = !count[2];
      count        = tally(mirrored ^ Rows[12*i+:12]);
      in_checks[i] = !count[2];
      row          = row | Rows[12*i+:12] & {12{in_checks[i]}};
    end
    count       = tally(mirrored);
    all_in_data = !count[3];
  end

  logic found;
  assign flips = in_data | (mirrored ^ row) & {12{all_in_data || in_checks != 12'd0}};
  assign found = all_in_data || in_data != 12'd0;

  // Every row has an odd weight, so the syndrome has the parity of the errors.
  assign data   = word[23:12] & {12{in_valid}} ^ (lone | flips & {12{hard}});
  assign errors = hard ? {!odd && !found, odd || found, odd}
                       : {1'b0, direct[1] && !direct[3], direct[2] || direct[0] && !direct[1]};

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
