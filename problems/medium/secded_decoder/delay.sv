// A pipeline with one XOR between flops: partial parities, two steps to the syndrome, its
// decoding, then the mending. It takes four cycles and many flops.
module secded_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [21:0] code,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] data,
  output logic        corrected,
  output logic        uncorrectable
);
  localparam int STAGES = 4;
  // The whole pipeline stops while a result waits. A reset clears the output's valid flag, which
  // restarts the clock, and the others a cycle later. That keeps it out of the clock gate's enable.
  logic [STAGES-2:0] full;
  logic running_q;
  assign in_ready = out_ready || !out_valid;
  logic step_en, step_clk;
  always_latch if (!clk) step_en = in_ready;
  assign step_clk = clk & step_en;
  always_ff @(posedge clk) begin
    running_q <= !rst;
    out_valid <= !rst && (running_q && full[STAGES-2] || out_valid && !out_ready);
  end
  always_ff @(posedge step_clk) full <= {full[STAGES-3:0] & {STAGES - 2{running_q}}, in_valid};

  logic [21:0] mended, code1_q, code2_q, code3_q,
        code4_q;
  logic [5:0]  rows_q, row_q;
  logic [3:1]  upper_q, lower_q, columns_q;
  logic [4:0]  syndrome_q;
  logic [3:0]  column_q;
  logic [2:0]  pairs_q;
  logic        rows13_q, row5_q, low_q, odd_q, inside_q, nonzero_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [3:1] upper_n_q;
  assign upper_q = ~upper_n_q;
  for (genvar i = 0; i < 22; i++) assign mended[i] = code4_q[i] ^ (row_q[i/4] && column_q[i%4]);
  assign data = {mended[21:17], mended[15:9], mended[7:5], mended[3]};
  assign corrected = odd_q && inside_q;
  assign uncorrectable = !corrected && nonzero_q;

  always_ff @(posedge step_clk) begin
    {code4_q, code3_q, code2_q, code1_q} <= {code3_q, code2_q, code1_q, code};

    for (int i = 0; i < 6; i++) rows_q[i] <= ^(code & (22'hf << 4 * i));
    for (int i = 1; i < 4; i++) begin
      lower_q[i]   <= ^(code & (22'h000111 << i));
      upper_n_q[i] <= ~(^(code & (22'h111000 << i)));
    end

    columns_q <= lower_q ^ upper_q;
    pairs_q   <= {^rows_q[5:4], ^rows_q[3:2], ^rows_q[1:0]};
    rows13_q  <= rows_q[1] ^ rows_q[3];
    row5_q    <= rows_q[5];

    syndrome_q <= {pairs_q[2:1], rows13_q ^ row5_q, columns_q[2:1] ^ {2{columns_q[3]}}};
    low_q      <= ^pairs_q[1:0];

    row_q     <= 6'd1 << syndrome_q[4:2];
    column_q  <= 4'd1 << syndrome_q[1:0];
    odd_q     <= low_q ^ syndrome_q[4];
    inside_q  <= !(syndrome_q[4] && (syndrome_q[3] || &syndrome_q[2:1]));
    nonzero_q <= syndrome_q != 5'd0;
  end
endmodule
