// One byte rotator, one word of latches and one output stage serve loads and stores. Load data
// flows through the open latches to `result`, so it has only half a cycle to get there.
module load_store_unit (
  input  logic        clk,
  input  logic        rst,
  input  logic        req_valid,
  output logic        req_ready,
  input  logic        req_store,
  input  logic [1:0]  req_size,
  input  logic        req_unsigned,
  input  logic [7:0]  req_address,
  input  logic [31:0] req_data,
  output logic        mem_valid,
  output logic        mem_write,
  output logic [5:0]  mem_address,
  output logic [3:0]  mem_strobes,
  output logic [31:0] mem_wdata,
  input  logic        mem_ack,
  input  logic        mem_error,
  input  logic [31:0] mem_rdata,
  output logic        done,
  output logic        fault,
  output logic [31:0] result
);
  logic [31:0] source_n, held_n, halfway, data_n;
  logic [5:0]  word, carries;
  logic [3:0]  shut, hidden;
  logic [1:0]  offset_q, turn, straight;
  logic        busy_q, second_q, loading, is_word, is_byte, is_unsigned, split, request_clk;

  // What controls a clock gate is kept in flops, and the rest of the request in latches.
  assign request_clk = clk || busy_q;
  always_ff @(posedge request_clk) {mem_write, offset_q} <= {req_store, req_address[1:0]};
  always_latch
    if (!request_clk)
      {word, is_word, is_byte, is_unsigned} =
          {req_address[7:2], req_size[1], req_size == 2'd0, req_unsigned};

  assign loading   = busy_q && !mem_write;
  assign split     = (is_word && |offset_q) || (!is_byte && &offset_q);
  assign req_ready = !busy_q;
  assign mem_valid = busy_q;
  assign fault     = mem_error;
  assign done      = busy_q && mem_ack && (mem_error || second_q || !split);

  always_ff @(posedge clk) begin
    busy_q   <= !(rst || done) && (busy_q || req_valid);
    second_q <= busy_q && (second_q || mem_ack);
  end

  assign carries[0] = second_q;
  for (genvar i = 0; i < 5; i++) assign carries[i+1] = carries[i] && word[i];
  assign mem_address = word ^ carries;

  assign mem_strobes[0] = second_q || offset_q == 2'd0;
  assign mem_strobes[1] = second_q ? is_word && offset_q[1]
      : !offset_q[1] && (offset_q[0] || !is_byte);
  assign mem_strobes[2] = second_q ? is_word && &offset_q
      : offset_q[1] ? !offset_q[0] : is_word || (offset_q[0] && !is_byte);
  assign mem_strobes[3] = !second_q && (is_word || (offset_q[1] && (offset_q[0] || !is_byte)));

  // In a load's second transfer, the latches with bytes of the first word stay shut.
  assign source_n = ~((req_data | {32{busy_q}}) & (mem_rdata | {32{!loading}}));
  assign shut     = {4{busy_q && mem_write}}
      | ({4{busy_q && second_q}} & {1'b1, offset_q != 2'd3, !offset_q[1], 1'b0});

  for (genvar k = 0; k < 4; k++) begin : g_lane
    logic [7:0] byte_n_l;
    logic       lane_clk;

    assign lane_clk = clk || shut[k];
    always_latch if (!lane_clk) byte_n_l = source_n[8*k+:8];
    assign held_n[8*k+:8] = byte_n_l;
  end

  // Rotates right: by the offset for a load, and by minus the offset for a store. Each stage has a
  // select for either way, which makes it one inverting gate for each bit.
  assign turn     = {offset_q[1] ^ (mem_write && offset_q[0]), offset_q[0]};
  assign straight = ~turn & {2{busy_q}};
  assign halfway  = ~((held_n | {32{!straight[0]}})
                      & ({held_n[7:0], held_n[31:8]} | {32{!turn[0]}}));
  assign data_n   = ~((halfway | {32{!straight[1]}})
                      & ({halfway[15:0], halfway[31:16]} | {32{!turn[1]}}));

  logic [7:0] byte0, byte1;
  logic       extend;

  assign hidden    = mem_write ? ~mem_strobes : {!is_word, !is_word, is_byte, 1'b0};
  assign extend    = !(mem_write || is_unsigned || is_word);
  assign byte0     = ~(data_n[7:0] | {8{hidden[0]}});
  assign byte1     = ~(data_n[15:8] | {8{hidden[1]}}) | {8{extend && is_byte && byte0[7]}};
  assign result    = {~(data_n[31:16] | {{8{hidden[3]}}, {8{hidden[2]}}})
                      | {16{extend && byte1[7]}}, byte1, byte0};
  assign mem_wdata = result;
endmodule
