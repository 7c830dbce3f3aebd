// Falls are at least two cycles apart, so each bit is shifted in a cycle late, from flops. Parity
// and prefix are known before the stop bit, and an LFSR is the timer. It takes more flops.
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
  localparam logic [4:0] Expiring = 5'b10011;  // 26 steps from zero

  logic [9:0] frame_q;
  logic [4:0] timer_q;
  logic       previous_q, data_q, enable_q, wipe_q, expired_q, accepted_q;
  logic       odd_zeros_q, prefix_q, nearly_q, fall, stop, good;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [9:0] frame_n_q;
  assign frame_q = ~frame_n_q;
  logic data_n_q;
  assign data_q = ~data_n_q;
  logic enable_n_q;
  assign enable_q = ~enable_n_q;
  logic expired_n_q;
  assign expired_q = ~expired_n_q;

  assign fall = previous_q && !ps2_clk && !rst;
  assign stop = fall && !frame_q[0] && !wipe_q;
  assign good = ps2_data && odd_zeros_q;
  assign code = frame_q[8:1];

  always_ff @(posedge clk) begin
    previous_q  <= ps2_clk;
    data_n_q    <= ~ps2_data;
    enable_n_q  <= ~(rst || fall || expired_q);
    wipe_q      <= rst || stop || (expired_q && !fall);
    timer_q     <= enable_q ? 5'd0 : {timer_q[3:0], timer_q[4] == timer_q[2]};
    nearly_q    <= !enable_q && timer_q == Expiring;
    expired_n_q <= ~(!rst && !fall && !enable_q && nearly_q);

    valid      <= stop && good && !prefix_q;
    accepted_q <= stop && good && prefix_q;
    error      <= stop && !good;
    extended   <= !rst && ((accepted_q && !code[4]) || (extended && !valid && !error));
    released   <= !rst && ((accepted_q && code[4]) || (released && !valid && !error));
  end

  logic frame_l, frame_clk;
  always_latch if (!clk) frame_l = enable_q;
  assign frame_clk = clk & frame_l;

  always_ff @(posedge frame_clk) begin
    frame_n_q   <= ~({data_q, frame_q[9:1]} | {10{wipe_q}});
    odd_zeros_q <= !wipe_q && odd_zeros_q == data_q;
    prefix_q    <= {frame_q[9:7], frame_q[5:2]} == 7'b111_0000;
  end
endmodule
