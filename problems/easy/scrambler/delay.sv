// With P = 1 + D^6 + D^7, the output is data / P, which is data * P * P^2 / P^4. Each factor is a
// stage of three-input XORs, and the loop reaches 24 bits back. Each stage keeps its own history.
module scrambler (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] data,
  output logic        out_valid,
  output logic [15:0] scrambled
);
  logic [15:0] first_q, second_q, out_q;
  logic [6:0]  data_past_q;
  logic [13:0] first_past_q;
  logic [11:0] out_past_q;
  logic [2:0]  valid_q;
  logic        step1_q, step2_q, restart_q;
  logic [22:0] x;
  logic [29:0] y;
  logic [27:0] z;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [15:0] first_n_q;
  assign first_q = ~first_n_q;
  logic [15:0] second_n_q;
  assign second_q = ~second_n_q;
  logic [15:0] out_n_q;
  assign out_q = ~out_n_q;
  logic [2:0] valid_n_q;
  assign valid_q = ~valid_n_q;
  logic restart_n_q;
  assign restart_q = ~restart_n_q;
  assign x = {data, data_past_q};
  assign y = {first_q, first_past_q};
  assign z = {out_q, out_past_q};
  assign scrambled = out_q;
  assign out_valid = valid_q[2];

  // The 28 bits that, with no data, would lead up to seven ones.
  localparam logic [27:0] START = 28'hfea99dd;

  logic data_en, data_clk;
  always_latch if (!clk) data_en = in_valid || rst;
  assign data_clk = clk & data_en;
  logic first_en, first_clk;
  always_latch if (!clk) first_en = step1_q;
  assign first_clk = clk & first_en;
  logic out_en, out_clk;
  always_latch if (!clk) out_en = step2_q;
  assign out_clk = clk & out_en;

  // The later stages are reset late, while the first word after a reset is still on its way.
  always_ff @(posedge clk) begin
    valid_n_q   <= ~(rst ? 3'd0 : {valid_q[1:0], in_valid});
    step1_q     <= in_valid || rst;
    step2_q     <= valid_q[0] || rst;
    restart_n_q <= ~rst;
    first_n_q   <= ~(x[22:7] ^ (x[16:1] ^ x[15:0]));
    second_n_q  <= ~(y[29:14] ^ y[17:2] ^ y[15:0]);
  end
  always_ff @(posedge data_clk) data_past_q <= rst ? 7'd0 : data[15:9];
  always_ff @(posedge first_clk) first_past_q <= restart_q ? 14'd0 : first_q[15:2];
  always_ff @(posedge out_clk) begin
    out_n_q    <= ~(restart_q ? START[27:12] : second_q ^ z[19:4] ^ z[15:0]);
    out_past_q <= restart_q ? START[11:0] : out_q[15:4];
  end
endmodule
