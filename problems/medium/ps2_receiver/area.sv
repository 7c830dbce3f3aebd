// The start bit marks the end of a gated shift register, an LFSR is the timer, and parity is
// gathered a bit at a time. The reports come from logic, not from flops.
module ps2_receiver (
  input  logic       clk,
  input  logic       rst,
  input  logic       ps2_clk,
  input  logic       ps2_data,
  output logic       valid,
  output logic [7:0] code,
  output logic       extended,
  output logic       released,
  output logic       error
);
  // The timer inverts as it shifts, so that clearing it takes one NOR a bit.
  localparam logic [4:0] Expired = 5'b10000;  // 29 steps from zero
  logic [7:0] code_q;
  logic [4:0] timer_q;
  logic       previous_q, odd_zeros_q, stop_q, parity_q, waiting_q, extended_q, released_q;
  logic       fall, good, prefix, remember;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [4:0] timer_n_q;
  assign timer_q = ~timer_n_q;
  assign fall = previous_q && !ps2_clk && !rst;
  assign code = code_q;
  assign extended = extended_q;
  assign released = released_q;
  assign good = stop_q && odd_zeros_q;
  assign prefix = {code[7:5], code[3:0]} == 7'b111_0000;
  assign remember = good && prefix && !rst;
  assign valid = !waiting_q && good && !prefix;
  assign error = !waiting_q && !good;

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic frame_clk;
  assign frame_clk = clk || !(rst || fall || !waiting_q || timer_q == Expired);
  logic prefix_clk;
  assign prefix_clk = clk || !(rst || !waiting_q);

  always_ff @(posedge clk) begin
    previous_q <= ps2_clk;
    timer_n_q  <= ~(rst || fall ? 5'd0 : {~timer_q[3:0], timer_q[4] ^ timer_q[2]});
  end
  always_ff @(posedge frame_clk) begin
    stop_q      <= ps2_data || !fall;
    parity_q    <= stop_q || !fall;
    code_q      <= {parity_q, code_q[7:1]} | {8{!fall}};
    waiting_q   <= code_q[0] || !fall;
    odd_zeros_q <= fall && odd_zeros_q == ps2_data;
  end
  always_ff @(posedge prefix_clk) begin
    extended_q <= remember && (extended_q || !code[4]);
    released_q <= remember && (released_q || code[4]);
  end
endmodule
